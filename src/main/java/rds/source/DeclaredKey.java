package rds.source;

import java.util.List;
import rds.Names;
import rds.database.Session;
import rds.database.schema.Table;
import rds.task.Field;
import rds.task.ServeStep;

/** The key that a response step declares, or else its table does. */
public final class DeclaredKey {
  private DeclaredKey() {}

  /** Its columns as the stream names them; none unless all of them are sent. */
  public static List<String> of(Session session, ServeStep step) {
    List<String> key =
        step.key().isEmpty() && step.from() instanceof ServeStep.Named named && !named.content()
            ? session.table(named.name()).map(Table::primaryKey).orElse(List.of())
            : step.key();
    if (step.fields().isEmpty()) {
      return key;
    }
    List<String> sent =
        key.stream()
            .flatMap(
                column ->
                    Names.find(column, step.fields(), Field::name)
                        .or(() -> Names.find(column, step.fields(), Field::alias))
                        .stream())
            .map(Field::alias)
            .toList();
    return sent.size() == key.size() ? sent : List.of();
  }
}
