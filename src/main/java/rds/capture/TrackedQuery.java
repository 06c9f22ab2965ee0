package rds.capture;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import rds.SqlLexer;
import rds.capture.QueryShape.TableUse;
import rds.database.Ddl;
import rds.database.Query;
import rds.database.Session;
import rds.source.SourceQuery;

/** Checks that the logs in a step's {@code Track} record every change to its query's rows. */
final class TrackedQuery {
  private final SourceQuery source;
  private final Session session;
  private final NameScope scope;
  private final List<TrackedTable> logs;
  private final QueryShape query;

  /** The query, and each expression that the database adds to it. */
  private final List<QueryShape> shapes;

  TrackedQuery(SourceQuery source, NameScope scope, List<TrackedTable> logs) {
    this.source = source;
    this.scope = scope;
    this.logs = logs;
    this.session = source.session();
    this.query = new QueryShape(source.query(), session.dialect());
    Stream<QueryShape> added =
        logs.stream()
            .flatMap(log -> log.expressions().stream())
            .map(sql -> new QueryShape(Query.of("(" + sql + "\n)"), session.dialect()));
    this.shapes = Stream.concat(Stream.of(query), added).toList();
  }

  /** Why the rows may change while none of the logs gets an entry. */
  Optional<Obstacle> untrackedInput() {
    return shapes.stream()
        .flatMap(shape -> shape.unrepeatable().stream())
        .findFirst()
        .or(this::unlistedTable)
        .or(this::userFunction);
  }

  private Optional<Obstacle> unlistedTable() {
    String what = "reads a view, or a table that <Track> does not list";
    return tables()
        .filter(table -> logs.stream().noneMatch(log -> isOf(table, log)))
        .findFirst()
        .map(table -> Obstacle.inQuery(what, String.join(".", table.name())));
  }

  /** A user's function may have the name of one that is built in, here or on another engine. */
  private Optional<Obstacle> userFunction() {
    List<String> called = shapes.stream().flatMap(QueryShape::functions).toList();
    List<String> names =
        Stream.concat(called.stream(), shapes.stream().flatMap(QueryShape::qualifiedNames))
            .distinct()
            .toList();
    return names.isEmpty()
        ? Optional.empty()
        : scope.userFunctions(names).stream()
            .filter(name -> called.stream().anyMatch(name::equalsIgnoreCase) || !isColumn(name))
            .findFirst()
            .map(Obstacle::unrepeatable);
  }

  private boolean isColumn(String name) {
    return logs.stream()
        .flatMap(log -> session.table(log.name()).stream())
        .anyMatch(table -> table.column(name).isPresent());
  }

  /** Whether no row of the keyed table is a secret from the caller. */
  boolean showsEveryRow() {
    return shapes.size() == 1 && query.isUnfiltered();
  }

  /** Why an entry in the first log may stand for other rows than those made from its own. */
  Optional<Obstacle> notRowForRow() {
    List<TableUse> keyed = keyed();
    String what =
        keyed.size() > 1
            ? "reads its keyed table more than once"
            : "does not select straight from the first table in <Track>";
    return keyed.size() == 1 && keyed.get(0).driving()
        ? query.acrossRows()
        : Optional.of(Obstacle.inQuery(what, logs.get(0).name()));
  }

  /** Why the rows cannot be found by the first log's key, once {@link #notRowForRow} is empty. */
  Optional<Obstacle> keyNotSelected() {
    TableUse table = keyed().get(0);
    return logs.get(0).key().stream()
        .filter(column -> !query.selects(table, column) || !isOnlyOneCalled(column))
        .findFirst()
        .map(
            column ->
                Obstacle.inQuery(
                    "does not select the tracked key as it is, under its own name", column));
  }

  private boolean isOnlyOneCalled(String name) {
    return source.queried().stream().filter(each -> each.name().equalsIgnoreCase(name)).count()
        == 1;
  }

  private List<TableUse> keyed() {
    return tables().filter(table -> isOf(table, logs.get(0))).toList();
  }

  private Stream<TableUse> tables() {
    return shapes.stream().flatMap(shape -> shape.tables().stream());
  }

  private boolean isOf(TableUse table, TrackedTable log) {
    // The usual spellings need no look at the catalog.
    String written = String.join(".", table.name());
    Ddl ddl = new Ddl(session);
    List<String> parts =
        table.name().stream()
            .map(part -> SqlLexer.isQuotedName(part) ? SqlLexer.unquoted(part) : ddl.unquoted(part))
            .toList();
    String name = String.join(".", parts);
    if (written.equals(log.quoted()) || session.quote(name).equals(log.quoted())) {
      return true;
    }
    String own = scope.schema() + ".";
    return Stream.of(name, name.startsWith(own) ? name.substring(own.length()) : own + name)
        .flatMap(spelling -> session.locate(spelling).stream())
        .anyMatch(log.quoted()::equals);
  }
}
