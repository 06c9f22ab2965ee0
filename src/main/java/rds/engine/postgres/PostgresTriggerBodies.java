package rds.engine.postgres;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rds.database.JdbcSession;

/** Reads what the application's triggers do. */
record PostgresTriggerBodies(JdbcSession session) {
  /** A language that RDS cannot read counts as dynamic SQL. */
  private static final String SOURCE =
      """
      CASE WHEN lanname IN ('c', 'internal') THEN '' WHEN lanname IN ('plpgsql', 'sql') AND prosrc <> '' THEN prosrc ELSE 'EXECUTE' END""";

  /** A statement that writes, and not a mere test of {@code TG_OP} or a {@code FOR UPDATE}. */
  private static final Pattern WRITE =
      Pattern.compile(
          "(?i)\\b(INSERT\\s+INTO|DELETE\\s+FROM|MERGE\\s+INTO|TRUNCATE\\s|UPDATE\\s[^;]*\\bSET\\b)");

  /**
   * The source of a function, or else the given text, with that of each function that it names and
   * that may write. Compiled ones are taken to write nothing.
   */
  @Nullable String of(long function, String text) {
    List<@Nullable String> sources =
        session.query(
            """
                WITH RECURSIVE called(source) AS (
                  SELECT coalesce((SELECT %1$s FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE p.oid = ?::oid), ?::text) COLLATE "C"
                  UNION SELECT (%1$s) COLLATE "C" FROM called, regexp_matches(source, '(\\w+)"?\\s*\\(', 'g') word, pg_proc p, pg_language l
                  WHERE proname IN (word[1]::name, lower(word[1])::name) AND provolatile = 'v' AND l.oid = prolang AND p.oid >= 16384)
                SELECT CASE WHEN source !~* '\\mEXECUTE\\M' THEN source END FROM called"""
                .formatted(SOURCE),
            (r, n) -> r.getString(1),
            function,
            text);
    return sources.contains(null) ? null : String.join(";", sources);
  }

  /** The qualified names of the triggers that wait for the commit, and may write. */
  List<String> deferredWriters() {
    record Deferred(String name, long function) {}
    return session
        .query(
            """
            SELECT DISTINCT connamespace::regnamespace || '.' || quote_ident(conname), tgfoid
            FROM pg_constraint k JOIN pg_trigger ON tgconstraint = k.oid
            WHERE contype = 't' AND condeferred AND has_schema_privilege(connamespace, 'USAGE')""",
            (r, n) -> new Deferred(r.getString(1), r.getLong(2)))
        .stream()
        .filter(trigger -> mayWrite(of(trigger.function(), "")))
        .map(Deferred::name)
        .toList();
  }

  private static boolean mayWrite(@Nullable String body) {
    return body == null || WRITE.matcher(body).find();
  }
}
