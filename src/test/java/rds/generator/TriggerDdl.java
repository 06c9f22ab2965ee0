package rds.generator;

import static java.util.stream.Collectors.joining;
import static rds.generator.Feature.REWRITING_TRIGGER;
import static rds.generator.Feature.STAMPING_TRIGGER;
import static rds.generator.Feature.SWALLOWING_TRIGGER;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import rds.testing.Engine;

/** Creates the triggers of the copy's application. */
record TriggerDdl(CaseModel model, LiveDatabase copy) {
  void create() {
    for (TableModel table : model.tables) {
      for (String event : List.of("INSERT", "UPDATE")) {
        Map<String, String> values = new LinkedHashMap<>();
        if (table.has(REWRITING_TRIGGER)) {
          values.put("amount", "NEW.amount + 100");
        }
        if (table.has(STAMPING_TRIGGER)) {
          values.put("touched", event.equals("INSERT") ? "1" : "COALESCE(OLD.touched, 0) + 1");
        }
        if (!values.isEmpty()) {
          setValues(table, event, values);
        }
      }
      if (table.has(SWALLOWING_TRIGGER)) {
        List.of("INSERT", "UPDATE", "DELETE").forEach(event -> swallow(table, event));
      }
    }
    for (CaseModel.CrossTrigger trigger : model.crossTriggers) {
      TableModel other = trigger.changes();
      String row = other.where(other.keyOf(1)).replaceFirst("id", other.key.get(0).copyName);
      String update = "UPDATE %s SET amount = amount + 100 WHERE %s;".formatted(other.name, row);
      trigger(trigger.on(), "cross", "AFTER INSERT", update + copy.pick(" RETURN NULL;", "", ""));
    }
  }

  private void setValues(TableModel table, String event, Map<String, String> values) {
    if (copy.engine == Engine.SQLITE) {
      String update = "UPDATE %s SET %s WHERE rowid = NEW.rowid;";
      trigger(
          table,
          "set",
          "AFTER " + event,
          update.formatted(table.name, each(values, "%s = %s", ", ")));
    } else {
      String body = each(values, copy.pick("NEW.%s := %s;", "SET NEW.%s = %s;", ""), " ");
      trigger(table, "set", "BEFORE " + event, body + copy.pick(" RETURN NEW;", "", ""));
    }
  }

  private void swallow(TableModel table, String event) {
    String body =
        copy.pick(
            "IF %1$s.amount %% %2$d = 0 THEN RETURN NULL; END IF; RETURN %1$s;",
            "", "SELECT RAISE(IGNORE) WHERE %1$s.amount %% %2$d = 0;");
    String row = event.equals("DELETE") ? "OLD" : "NEW";
    trigger(table, "swallow", "BEFORE " + event, body.formatted(row, CaseDdl.BARRED_MULTIPLE));
  }

  private void trigger(TableModel table, String purpose, String when, String body) {
    String name = table.name + "_" + purpose + "_" + when.replaceFirst(".* ", "");
    String head = "CREATE TRIGGER %s %s ON %s FOR EACH ROW ".formatted(name, when, table.name);
    if (copy.engine == Engine.POSTGRES) {
      copy.sql(
          "CREATE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN %s END $$"
              .formatted(name, body));
      copy.sql(head + "EXECUTE FUNCTION " + name + "()");
    } else {
      copy.sql(head + "BEGIN " + body + " END");
    }
  }

  private static String each(Map<String, String> values, String form, String separator) {
    return values.entrySet().stream()
        .map(value -> form.formatted(value.getKey(), value.getValue()))
        .collect(joining(separator));
  }
}
