package rds.view;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import rds.Failure;
import rds.Limit;
import rds.SqlLexer;
import rds.Words;

/** Splits text into statements, and reads those that no database would understand. */
final class SqlReader {

  private static final String PART = "(?:\"[^\"]++\"|`[^`]++`|[\\p{L}\\p{N}_$@-]++)";
  private static final String NAME = PART + "(?:\\." + PART + "){0,9}";
  private static final String GRANTEES = "(?<who>.+)";

  /** A form of statement: how the manual writes it, and how it is read. */
  private record Form(String usage, Pattern pattern, Function<Matcher, ViewStatement> reading) {
    Form(String usage, String regex, Function<Matcher, ViewStatement> reading) {
      this(usage, Pattern.compile("(?is)" + regex.replace(" ", "\\s++")), reading);
    }
  }

  private static final List<Form> FORMS =
      List.of(
          new Form(
              "SELECT ... FROM http://HOST/Table/DATABASE/TABLE",
              "(?:\\(|(?:SELECT|WITH)\\b).*",
              m -> new ViewStatement.Select(RemoteSelect.parse(m.group()))),
          new Form(
              "GRANT SELECT ON table TO ANONYMOUS|PUBLIC|account",
              "GRANT SELECT ON (?:TABLE )?(?<table>" + NAME + ") TO " + GRANTEES,
              m -> access(true, m)),
          new Form(
              "REVOKE SELECT ON table FROM ANONYMOUS|PUBLIC|account",
              "REVOKE SELECT ON (?:TABLE )?(?<table>" + NAME + ") FROM " + GRANTEES,
              m -> access(false, m)),
          new Form(
              "CREATE MATERIALIZED [PERIODIC] REFRESH VIEW name AS SELECT ...",
              "CREATE MATERIALIZED (?<periodic>PERIODIC )?REFRESH VIEW (?<name>"
                  + NAME
                  + ") AS\\b(?<select>.*)",
              m ->
                  new ViewStatement.CreateView(
                      name(m, "name"),
                      m.group("periodic") == null,
                      RemoteSelect.parse(m.group("select").strip()))),
          new Form(
              "CREATE INDEX name TYPE DeltaBTree table",
              "CREATE INDEX (?<name>" + NAME + ") TYPE DeltaBTree (?:ON )?(?<table>" + NAME + ")",
              m -> new ViewStatement.CreateIndex(name(m, "name"), name(m, "table"))),
          new Form(
              "DROP VIEW [IF EXISTS] name",
              "DROP (?:MATERIALIZED (?:(?:PERIODIC )?REFRESH )?)?VIEW (?<if>IF EXISTS )?(?<name>"
                  + NAME
                  + ")",
              m -> new ViewStatement.DropView(name(m, "name"), m.group("if") != null)),
          new Form(
              "DROP INDEX name [ON table]",
              "DROP INDEX (?<name>" + NAME + ")(?: ON (?<table>" + NAME + "))?",
              m ->
                  new ViewStatement.DropIndex(
                      name(m, "name"), m.group("table") == null ? null : name(m, "table"))));

  private SqlReader() {}

  /** Reads all the statements, so that a mistake in any is found before the first runs. */
  static List<ViewStatement> read(String text) {
    if (text.length() > Limit.TASK_CHARS.value()) {
      throw Failure.wrong("The SQL is longer than " + Limit.TASK_CHARS.describe());
    }
    List<StringBuilder> statements = new ArrayList<>(List.of(new StringBuilder()));
    for (SqlLexer.Token token : RemoteSelect.LEXER.tokens(text)) {
      if (token.text().equals(";")) {
        statements.add(new StringBuilder());
      } else {
        statements
            .get(statements.size() - 1)
            .append(token.kind() == SqlLexer.Kind.COMMENT ? " " : token.sql());
      }
    }
    List<ViewStatement> read =
        statements.stream()
            .map(statement -> statement.toString().strip())
            .filter(statement -> !statement.isEmpty())
            .map(SqlReader::statement)
            .toList();
    if (read.isEmpty()) {
      throw unknown("There is no statement here.");
    }
    return read;
  }

  private static ViewStatement statement(String text) {
    for (Form form : FORMS) {
      Matcher matcher = form.pattern().matcher(text);
      if (matcher.matches()) {
        return form.reading().apply(matcher);
      }
    }
    throw unknown("RDS does not understand: " + Words.brief(text, 80));
  }

  private static Failure unknown(String start) {
    return Failure.wrong(
        start
            + FORMS.stream().map(Form::usage).collect(joining("\n  ", "\nWrite one of:\n  ", "")));
  }

  private static ViewStatement access(boolean grant, Matcher statement) {
    List<String> grantees =
        Stream.of(statement.group("who").split(",", -1))
            .map(who -> who.strip().replaceFirst("(?s)^([\"'`])(.*)\\1$", "$2"))
            .toList();
    return new ViewStatement.Access(grant, name(statement, "table"), grantees);
  }

  private static String name(Matcher statement, String group) {
    return statement.group(group).replaceAll("\"([^\"]*)\"|`([^`]*)`", "$1$2");
  }
}
