package rds.merge.apply;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import rds.database.Join;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.WorkTable;
import rds.database.schema.ForeignKey;
import rds.database.schema.TableColumn;
import rds.merge.stage.Stage;

/** The values that an enum or a reference allows, and that these rows of a swap do not want. */
record SpareValues(Stage stage, int field, BitSet rows) {
  /** As many as are held in memory. */
  private static final int MOST = 20_000;

  /** Empty for a column that is neither. */
  Optional<List<String>> find() {
    List<String> labels = stage.session.enforcement().labels(stage.target.table(), column());
    if (!labels.isEmpty()) {
      return Optional.of(spareLabels(labels));
    }
    return stage.schema().foreignKeys().stream()
        .filter(key -> key.child().columns().contains(column().name()))
        .findFirst()
        .map(
            key ->
                key.child().columns().size() == 1 && stage.session.catalog().mayRead(key.parent())
                    ? childless(key.parent())
                    : List.of());
  }

  /** One that another row has may still be free, under an index of several columns. */
  private List<String> spareLabels(List<String> labels) {
    List<String> wanted = read("SELECT DISTINCT " + WorkTable.column(field) + fromRows());
    List<String> used =
        read("SELECT DISTINCT %s FROM %s".formatted(column().sql(), stage.target.table().sql()));
    List<String> unwanted = labels.stream().filter(label -> !wanted.contains(label)).toList();
    List<String> unused = unwanted.stream().filter(label -> !used.contains(label)).toList();
    return unused.isEmpty() ? unwanted.stream().limit(1).toList() : unused;
  }

  private List<String> childless(ForeignKey.Side parent) {
    return read(
        ("SELECT %1$s FROM %2$s rds_p WHERE NOT EXISTS (SELECT 1 FROM %3$s WHERE %4$s = %1$s)"
                + " AND NOT EXISTS (SELECT 1%5$s AND %6$s = %1$s)")
            .formatted(
                "rds_p." + stage.session.quote(parent.columns().get(0)),
                parent.sql(),
                stage.target.table().sql(),
                stage.target.qualified(column()),
                fromRows(),
                Join.WORK + "." + WorkTable.column(field)));
  }

  private String fromRows() {
    return " FROM " + stage.rows.where(stage.among(rows));
  }

  private List<String> read(String query) {
    List<String> values = new ArrayList<>();
    stage.session.scan(
        Query.of(query).limited(MOST),
        ResultColumn.first(List.of(column().type())),
        row -> Optional.ofNullable(row.text(0)).ifPresent(values::add));
    return values;
  }

  private TableColumn column() {
    return stage.target.columns().get(field);
  }
}
