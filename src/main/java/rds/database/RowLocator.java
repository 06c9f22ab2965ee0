package rds.database;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import rds.database.schema.TableColumn;

/** How an engine finds again the rows of a table with no key that a scan has read. */
public interface RowLocator {
  /** An expression for a row's id. Only rows that agree in all of these columns may share one. */
  String id(List<TableColumn> columns);

  /** Hands over conditions that together hold for the rows with these ids. */
  void find(List<TableColumn> columns, Consumer<Consumer<String>> ids, Consumer<String> conditions);

  /**
   * What follows WHERE to pick so many of the rows that share an id. It may read the whole table.
   */
  default Optional<String> some(List<TableColumn> columns, String id, int rows) {
    return Optional.empty();
  }

  /** Where every row has an id of its own, and {@code condition} finds a list of them. */
  static RowLocator of(String id, Function<List<String>, String> condition) {
    return new RowLocator() {
      @Override
      public String id(List<TableColumn> columns) {
        return id;
      }

      @Override
      public void find(
          List<TableColumn> columns, Consumer<Consumer<String>> ids, Consumer<String> conditions) {
        inBatches(ids, batch -> conditions.accept(condition.apply(batch)));
      }
    };
  }

  static void inBatches(Consumer<Consumer<String>> ids, Consumer<List<String>> consumer) {
    List<String> batch = new ArrayList<>();
    ids.accept(
        id -> {
          batch.add(id);
          if (batch.size() == 1000) {
            consumer.accept(batch);
            batch.clear();
          }
        });
    if (!batch.isEmpty()) {
      consumer.accept(batch);
    }
  }
}
