package rds.task;

import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.SqlLexer;
import rds.task.XmlBindings.Text;
import rds.value.BadValue;
import rds.value.FieldType;
import rds.value.Format;

/** The rules that both kinds of task share. */
final class CommonRules {
  static final String DATABASE = "default";

  /** The engine is not known yet, and a backslash in a literal is an escape on only some. */
  private static final List<SqlLexer> READINGS =
      Stream.of(SqlLexer.ESCAPE_STRINGS, SqlLexer.BACKSLASH_ESCAPES)
          .map(
              literals ->
                  SqlLexer.STANDARD.with(
                      SqlLexer.Kind.QUOTED, literals, SqlLexer.DOLLAR_QUOTES, SqlLexer.BACKTICKS))
          .toList();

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

  /**
   * Makes no-break spaces plain, except where a reading that closes every quote has them quoted.
   */
  static String sql(Text element) {
    String text = element.text;
    if (!text.contains(SqlLexer.NO_BREAK_SPACE)) {
      return text;
    }
    List<List<SqlLexer.Token>> all = READINGS.stream().map(lexer -> lexer.tokens(text)).toList();
    List<List<SqlLexer.Token>> closed =
        all.stream()
            .filter(tokens -> tokens.stream().noneMatch(token -> token.text().matches("['\"]")))
            .toList();
    StringBuilder sql = new StringBuilder(text.replace(SqlLexer.NO_BREAK_SPACE, " "));
    (closed.isEmpty() ? all : closed)
        .stream()
            .flatMap(List::stream)
            .filter(token -> token.kind() == SqlLexer.Kind.QUOTED)
            .forEach(token -> sql.replace(token.start(), token.end(), token.text()));
    return sql.toString();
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
