package rds.engine.sqlite;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import rds.database.Session;
import rds.schema.ColumnDefinition.Identity;
import rds.schema.ObjectName;
import rds.schema.expression.PortableExpressions.Generator;
import rds.schema.write.DdlDialect;
import rds.value.ValueType;

/** SQLite's definitions. */
final class SqliteDdl extends DdlDialect {
  /** Any words are a type, but for those that start a constraint. */
  private static final Pattern TYPE =
      Pattern.compile(
          "(?i)(?!.*\\b(?:constraint|primary|not|null|unique|check|default|collate|references|generated|as|deferrable)\\b)"
              + "(?:[a-z]\\w{0,40}(?: +[a-z]\\w{0,40}){0,4} *(?:\\( *\\d{1,9} *(?:, *\\d{1,9} *)?\\))?)?");

  private static final Set<String> FUNCTIONS =
      words(
          """
          coalesce ifnull nullif iif min max typeof abs round sign ceil ceiling floor mod pow power sqrt exp ln log pi random randomblob
          lower upper length octet_length trim ltrim rtrim substr substring instr replace concat concat_ws hex char unicode like glob
          date time datetime julianday unixepoch strftime
          json json_valid json_extract json_type json_array_length json_array json_object""");

  private static final String RANDOM_UUID =
      "(lower(hex(randomblob(4)) || '-' || hex(randomblob(2)) || '-4' || substr(hex(randomblob(2)), 2) || '-'"
          + " || substr('89ab', 1 + (random() & 3), 1) || substr(hex(randomblob(2)), 2) || '-' || hex(randomblob(6))))";

  SqliteDdl(Session session) {
    super(session);
  }

  @Override
  protected boolean has(Feature feature) {
    return switch (feature) {
      case DEFERRED_KEYS, SET_DEFAULT, PARTIAL_INDEXES, EXPRESSION_INDEXES -> true;
      default -> false;
    };
  }

  @Override
  protected String defaultSchema() {
    return "main";
  }

  @Override
  protected boolean fits(String name) {
    return true;
  }

  @Override
  protected boolean isReserved(ObjectName name) {
    return super.isReserved(name) || name.name().matches("(?is)sqlite_.*");
  }

  @Override
  protected Optional<String> exactType(String declared) {
    return Optional.of(declared).filter(it -> it.length() < 300).filter(TYPE.asMatchPredicate());
  }

  @Override
  protected Optional<String> collation(String name) {
    return Optional.of(name).filter(it -> it.matches("(?i)BINARY|NOCASE|RTRIM"));
  }

  @Override
  protected boolean isHarmless(String function) {
    return FUNCTIONS.contains(function);
  }

  @Override
  protected String options(List<String> options) {
    return options.stream()
        .filter(it -> it.matches("STRICT|WITHOUT ROWID"))
        .map(it -> " " + it)
        .collect(joining(","));
  }

  @Override
  protected Optional<String> generator(Generator generator, ValueType type) {
    return generator == Generator.UUID
        ? Optional.of(RANDOM_UUID)
        : super.generator(generator, type);
  }

  /** Only an INTEGER that is the whole primary key counts up. */
  @Override
  protected Optional<CounterSql> counter(Counter counter) {
    String never = counter.identity().kind() == Identity.Kind.SERIAL ? " AUTOINCREMENT" : "";
    return Optional.of(new CounterSql("", never, List.of(), List.of()))
        .filter(any -> counter.keyPlace() == 0 && counter.keyColumns() == 1)
        .filter(any -> counter.type().toUpperCase(Locale.ROOT).equals("INTEGER"));
  }

  @Override
  protected Optional<String> setNotNull(ObjectName table, String column, String declaration) {
    return Optional.empty();
  }
}
