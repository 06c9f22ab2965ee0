package rds.generator;

import static rds.generator.Feature.CHECK_CONSTRAINT;
import static rds.generator.Feature.CREATE_TABLE;
import static rds.generator.Feature.REWRITING_TRIGGER;
import static rds.generator.Feature.ROW_POLICY;
import static rds.generator.Feature.SWALLOWING_TRIGGER;
import static rds.generator.Feature.TRIGGERS_OFF;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import rds.generator.ExpectedCopy.RowWrite;

/** The reasons for which a run may refuse rows. Where there is none, it must load them all. */
final class Obstacles {
  private final Set<String> found = new TreeSet<>();
  private final CaseModel model;
  private final DatabaseState state;

  private Obstacles(CaseModel model, DatabaseState state) {
    this.model = model;
    this.state = state;
  }

  /**
   * @param expected the copy if no row were refused
   */
  static Set<String> of(CaseModel model, ExpectedCopy expected, DatabaseState source) {
    Obstacles obstacles = new Obstacles(model, expected.state);
    obstacles.found.addAll(expected.conflicts);
    expected.writes.forEach(obstacles::ofWrite);
    for (TableModel table : model.tables) {
      obstacles.ofConstraints(table);
      expected.state.rows(table).stream()
          .filter(row -> WrittenBack.isToSend(table, row))
          .forEach(row -> obstacles.ofSending(table, row, source));
    }
    return obstacles.found;
  }

  private void ofWrite(RowWrite write) {
    TableModel table = write.table();
    boolean firing = !table.has(TRIGGERS_OFF);
    add(table.has(ROW_POLICY) && isBarred(write.old()), "a policy bars a row");
    add(
        table.has(ROW_POLICY) && isBarred(write.now()) && model.looksAhead(table),
        "a policy bars the update that completes a row");
    add(
        firing && table.has(SWALLOWING_TRIGGER) && (isBarred(write.old()) || isBarred(write.now())),
        "a trigger swallows a row");
    add(
        firing
            && table.has(REWRITING_TRIGGER)
            && write.now() != null
            && !model.canSuppressTriggers(),
        "a trigger that cannot be suppressed rewrites a value");
    for (CaseModel.CrossTrigger trigger : model.crossTriggers) {
      add(
          firing && trigger.on() == table && write.old() == null && !model.canSuppressTriggers(),
          "a trigger that cannot be suppressed changes another table");
    }
  }

  private void ofConstraints(TableModel table) {
    for (ColumnModel column : table.mapped()) {
      List<String> values = values(state, table, column.copyName);
      add(column.unique && Set.copyOf(values).size() < values.size(), "a unique value is taken");
      add(
          table.has(CHECK_CONSTRAINT)
              && column.name.equals("amount")
              && values.contains(CaseDdl.REFUSED_AMOUNT),
          "a check refuses a value");
      add(
          column.plain
              && !table.has(CREATE_TABLE)
              && !values.stream().allMatch(column.copyType::holds),
          "a value does not fit");
      add(
          column.foreignKey != null
              && column.foreignKey.inCopy()
              && !values(state, column.foreignKey.parent(), "id").containsAll(values),
          "a parent is missing");
    }
  }

  private void ofSending(TableModel table, Map<String, String> row, DatabaseState source) {
    for (ColumnModel column : table.mapped()) {
      String value = row.get(column.copyName);
      add(
          column.unique && value != null && values(source, table, column.name).contains(value),
          "the source has a sent row's unique value");
      if (column.foreignKey != null && value != null) {
        TableModel parent = column.foreignKey.parent();
        Map<String, String> local =
            ExpectedCopy.find(state, parent, each -> value.equals(each.get("id")))
                .orElse(Map.of("id", value));
        boolean sentFirst =
            WrittenBack.isToSend(parent, local)
                && model.tables.indexOf(parent) <= model.tables.indexOf(table);
        add(
            !sentFirst
                && !values(source, parent, "id")
                    .contains(local.getOrDefault(parent.key.get(0).copyName, "")),
            "the source lacks a sent row's parent");
      }
    }
  }

  private void add(boolean applies, String reason) {
    if (applies) {
      found.add(reason);
    }
  }

  static boolean isBarred(Map<String, String> row) {
    return row != null
        && row.get("amount").matches("\\d+")
        && Integer.parseInt(row.get("amount")) % CaseDdl.BARRED_MULTIPLE == 0;
  }

  private static List<String> values(DatabaseState state, TableModel table, String column) {
    return state.rows(table).stream().map(row -> row.get(column)).filter(Objects::nonNull).toList();
  }
}
