package rds.task;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import rds.Names;
import rds.task.ServeStep.AllowedWrites;
import rds.task.WriteBack.OnConflict;
import rds.task.xml.TaskElement;

/** Checks the elements by which a copy's changes reach its source, and builds their records. */
final class WriteRules {
  private static final List<String> ALLOWS = List.of("AllowInsert", "AllowUpdate", "AllowDelete");

  private WriteRules() {}

  static WriteBack writeBack(TaskElement step, MaxDelete maxDelete) {
    String listed = step.text("WriteBack");
    if (listed == null) {
      if (step.has("OnConflict")
          && !step.name().equals("SyncDatabase")
          && !step.name().equals("Table")) {
        throw step.wrong(
            "OnConflict", "<OnConflict> goes with <WriteBack>. Add that, or remove this.");
      }
      return WriteBack.NONE;
    }
    List<String> words = List.of(listed.toLowerCase(Locale.ROOT).split("\\s*,\\s*", -1));
    if (!List.of("insert", "update", "delete").containsAll(words)) {
      throw step.wrong(
          "WriteBack",
          "<WriteBack> cannot be \"%.40s\". List any of Insert, Update and Delete, separated by commas."
              .formatted(listed));
    }
    WriteBack writeBack =
        new WriteBack(
            words.contains("insert"),
            words.contains("update"),
            words.contains("delete"),
            onConflict(step),
            maxDelete);
    if (writeBack.edits()
        && (step.has("Only")
            || step.children("Field").stream()
                .anyMatch(field -> field.has("Format") || field.has("NullIf")))) {
      throw step.wrong(
          "WriteBack",
          "A step that sends updates or deletes takes no <Only>, <Format> or <NullIf>. Remove those.");
    }
    return writeBack;
  }

  private static OnConflict onConflict(TaskElement step) {
    String text = step.text("OnConflict");
    if (text == null) {
      return OnConflict.HOLD;
    }
    String[] words = text.split("\\s+", 2);
    String column = words.length > 1 ? words[1] : "";
    return Names.find(words[0], List.of(OnConflict.Policy.values()), Enum::name)
        .filter(policy -> column.isEmpty() != (policy == OnConflict.Policy.NEWEST))
        .map(policy -> new OnConflict(policy, column))
        .orElseThrow(
            () ->
                step.wrong(
                    "OnConflict",
                    "<OnConflict> cannot be \"%.40s\". Write Hold, Source, Local, or Newest and a column."
                        .formatted(text)));
  }

  static @Nullable AllowedWrites allowed(TaskElement step) {
    String table = null;
    for (String element : ALLOWS.stream().filter(step::has).toList()) {
      if (!step.has("Key")) {
        throw step.wrong(
            element, "<%s> needs a <Key>: the columns that identify a row.".formatted(element));
      }
      if (table != null && !table.equalsIgnoreCase(step.text(element))) {
        throw step.wrong(
            element,
            "A step takes writes to one table, so <%s> must name %s too."
                .formatted(element, table));
      }
      table = step.text(element);
    }
    return table == null
        ? null
        : new AllowedWrites(
            table, step.has("AllowInsert"), step.has("AllowUpdate"), step.has("AllowDelete"));
  }
}
