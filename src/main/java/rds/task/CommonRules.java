package rds.task;

import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.task.XmlBindings.Text;
import rds.value.BadValue;
import rds.value.FieldType;
import rds.value.Format;

/** The rules that both kinds of task share. */
final class CommonRules {
  static final String DATABASE = "default";
  private static final Pattern QUOTED_OR_NO_BREAK =
      Pattern.compile("'[^']*'|\"[^\"]*\"|`[^`]*`|--.*|\u00a0");

  private CommonRules() {}

  static List<XmlBindings.Step> steps(XmlBindings.TaskList list) {
    List<XmlBindings.Step> steps =
        list.tasks.stream().flatMap(task -> task.steps.stream()).toList();
    if (steps.isEmpty()) {
      throw list.place.wrong(
          "The task does nothing. Add a <SyncTable>, <SyncContent> or <RunSQL>.");
    }
    return steps;
  }

  static @Nullable String name(XmlBindings.TaskList list) {
    return Text.of(written(list.name, list, task -> task.name).findFirst().orElse(null));
  }

  static String database(XmlBindings.TaskList list) {
    List<Text> named = written(list.database, list, task -> task.database).toList();
    for (Text other : named) {
      if (!other.text.equalsIgnoreCase(named.get(0).text)) {
        throw other.place.wrong(
            ("A document runs in one transaction on one database, but this names \"%s\" and"
                    + " \"%s\". Store them as two tasks.")
                .formatted(named.get(0).text, other.text));
      }
    }
    return named.isEmpty() ? DATABASE : named.get(0).text;
  }

  private static Stream<Text> written(
      @Nullable Text own,
      XmlBindings.TaskList list,
      Function<XmlBindings.Task, @Nullable Text> ofTask) {
    return Stream.concat(
        Stream.ofNullable(own),
        list.tasks.stream().flatMap(task -> Stream.ofNullable(ofTask.apply(task))));
  }

  static RunSql runSql(XmlBindings.Step step) {
    return new RunSql(sql(step.need(step.sql, "the <SQL> to run")), step.place);
  }

  /** Pasted SQL may be indented with no-break spaces, which no database takes for space. */
  static String sql(Text element) {
    return QUOTED_OR_NO_BREAK
        .matcher(element.text)
        .replaceAll(found -> found.group().equals("\u00a0") ? " " : "$0");
  }

  static @Nullable String criteria(XmlBindings.Step step) {
    return step.criteria == null ? null : sql(step.criteria);
  }

  static String rowAlias(XmlBindings.Step step) {
    return requireNonNullElse(Text.of(step.rowAlias), "row");
  }

  static List<String> key(Text element) {
    List<String> key = Stream.of(element.text.split(",", -1)).map(TaskElement::trim).toList();
    if (key.contains("") || new HashSet<>(key).size() < key.size()) {
      throw element.place.wrong(
          element.tag + " must list each of its columns once, separated by commas.");
    }
    return key;
  }

  /** The fields, of which no two may share what {@code identity} picks. */
  static List<Field> fields(List<XmlBindings.Entry> entries, Function<Field, String> identity) {
    Map<String, Field> fields = new LinkedHashMap<>();
    for (XmlBindings.Entry entry : entries) {
      Field field = field(entry);
      Field earlier = fields.putIfAbsent(identity.apply(field), field);
      if (earlier != null) {
        throw entry.place.wrong(
            "The <Field> on line %d is \"%s\" too. Remove or rename one."
                .formatted(earlier.place().line(), identity.apply(field)));
      }
    }
    return List.copyOf(fields.values());
  }

  private static Field field(XmlBindings.Entry entry) {
    String name = entry.need(entry.name, "the <Name> of its column").text;
    return new Field(
        name,
        requireNonNullElse(Text.of(entry.alias), name),
        type(entry),
        value(entry),
        entry.format == null ? null : format(entry.format),
        entry.nullIf.stream().map(TaskElement::trim).toList(),
        entry.lookup == null ? null : lookup(entry.lookup),
        entry.place);
  }

  private static Lookup lookup(XmlBindings.Reference lookup) {
    return new Lookup(
        lookup.need(lookup.table, "the local <Table> to look in").text,
        lookup.need(lookup.match, "a <Match>: the column that holds the source's id").text,
        Text.of(lookup.result),
        lookup.place);
  }

  static @Nullable FieldType type(XmlBindings.Entry entry) {
    return entry.type == null ? null : FieldType.named(entry.type).orElseThrow();
  }

  static @Nullable Value value(XmlBindings.Entry entry) {
    return entry.value == null ? null : new Value(entry.value.nil ? null : entry.value.text);
  }

  private static Format format(Text element) {
    Locale locale =
        Locale.forLanguageTag(requireNonNullElse(element.locale, "en-US").replace('_', '-'));
    if (!List.of(Locale.getISOLanguages()).contains(locale.getLanguage())) {
      throw element.place.wrong(
          "\"%s\" is no locale. Write a language tag such as de or fr-CH."
              .formatted(element.locale));
    }
    if (element.text.isEmpty()) {
      throw element.place.wrong("<Format> needs a pattern, such as dd.MM.yyyy or #,##0.00.");
    }
    Format format = new Format(element.text, locale);
    try {
      format.reader();
      return format;
    } catch (BadValue e) {
      throw element.place.wrong(
          "The <Format> \"%.40s\" %s.".formatted(element.text, e.getMessage()));
    }
  }
}
