package rds.writeback;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rds.Names;
import rds.database.Query;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.WriteTransaction;
import rds.merge.ids.GeneratedKeyInserts;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.Mapping;
import rds.merge.plan.MergeTarget;
import rds.protocol.Dataset;
import rds.source.SourceQuery;
import rds.source.TableLookup;
import rds.spill.Spool;
import rds.task.Contents;
import rds.task.Field;
import rds.task.PullStep;
import rds.task.ServeStep;
import rds.value.Column;
import rds.value.Row;

/** A response step's {@code AllowInsert}, for one caller, in a transaction that others wait for. */
public final class SourceInserts {
  /** PostgreSQL quotes a refused row whole, with columns that the caller may not see. */
  private static final Pattern QUOTED_ROW = Pattern.compile(" Detail: Failing row contains.*");

  private final Session session;
  private final ServeStep step;
  private final Contents contents;
  private final String account;
  private final SourceQuery source;
  private final Table table;
  private final TableColumn key;

  /** The table's column for each of the stream's that a caller may fill. */
  private final Map<Column, TableColumn> writable = new LinkedHashMap<>();

  private final Column sentKey;

  public SourceInserts(
      Session session,
      ServeStep step,
      Contents contents,
      Map<String, Query.Parameter> values,
      String account) {
    this.session = session;
    this.step = step;
    this.contents = contents;
    this.account = account;
    source = SourceQuery.open(session, step, contents, values);
    table = TableLookup.require(session, requireNonNull(step.allowInsert()), step.place());
    String keyName = step.key().get(0);
    String keyAlias =
        Names.find(keyName, step.fields(), Field::name).map(Field::alias).orElse(keyName);
    sentKey =
        source
            .dataset()
            .column(keyAlias)
            .orElseThrow(
                () ->
                    step.place()
                        .wrong("<AllowInsert> needs the <Key> to be sent. Add a <Field> for it."));
    key = TableLookup.column(table, nameOf(sentKey), step.place()::wrong);
    for (Column column : source.dataset().columns()) {
      table
          .column(nameOf(column))
          .filter(own -> !own.equals(key) && !writable.containsValue(own))
          .filter(
              own ->
                  own.fill() == TableColumn.Fill.NOTHING || own.fill() == TableColumn.Fill.DEFAULT)
          .ifPresent(own -> writable.put(column, own));
    }
  }

  /** The key, then the columns that a caller may fill. */
  public Dataset offer() {
    return new Dataset(
        step.rowAlias(), Stream.concat(Stream.of(sentKey), writable.keySet().stream()).toList());
  }

  /** The first of these columns that the caller may not fill. */
  public Optional<String> forbidden(List<Column> sent) {
    return sent.stream().map(Column::name).filter(name -> own(name).isEmpty()).findFirst();
  }

  /** Says what became of earlier rows, and voids the receipts of those that never came. */
  public List<InsertResult> settle(WriteTransaction transaction, List<UUID> receipts) {
    Receipts book = new Receipts(session, table, account);
    transaction.beginWriting();
    Map<UUID, InsertResult> known = book.find(receipts);
    List<InsertResult> voided =
        receipts.stream()
            .filter(receipt -> !known.containsKey(receipt))
            .map(InsertResult::voided)
            .toList();
    book.add(voided);
    return Stream.concat(known.values().stream(), voided.stream()).toList();
  }

  /** What one request did: a verdict for each of its rows, and their counts. */
  public record Done(List<InsertResult> verdicts, Outcome outcome) {}

  /**
   * Inserts the rows that are new, and commits nothing.
   *
   * @param transaction the session's, in its DDL phase
   * @param rows in the order of the receipts, each with its receipt and then the {@code sent}
   *     columns
   * @param match columns in which a new row must differ from those that the caller is shown
   */
  public Done insert(
      WriteTransaction transaction,
      List<Column> sent,
      List<UUID> receipts,
      Spool rows,
      List<String> match) {
    session.dialect().checkTransactional(session, table);
    Receipts book = new Receipts(session, table, account);
    MergeTarget target = target(sent);
    GeneratedKeyInserts additions =
        new GeneratedKeyInserts(
            session, target, key, transaction.recorder(), transaction.progress());
    transaction.beginWriting();
    Map<UUID, InsertResult> verdicts = book.find(receipts);
    long repeated = verdicts.size();
    String twin = "the source already has a row with this " + String.join(" and ", match);
    twins(sent, rows, match)
        .forEach(
            i ->
                verdicts.putIfAbsent(
                    receipts.get(i), new InsertResult(receipts.get(i), null, twin)));
    List<UUID> fresh = receipts.stream().filter(receipt -> !verdicts.containsKey(receipt)).toList();
    Set<UUID> decided = Set.copyOf(verdicts.keySet());
    List<GeneratedKeyInserts.Result> results =
        additions.add(
            fresh.size(), out -> read(rows, receipts, decided, target, out), this::hidden);
    List<InsertResult> added = new ArrayList<>();
    for (int i = 0; i < fresh.size(); i++) {
      GeneratedKeyInserts.Result result = results.get(i);
      InsertResult verdict =
          new InsertResult(
              fresh.get(i),
              result.key(),
              result.refusal() == null ? null : forCaller(result.refusal()));
      verdicts.put(verdict.receipt(), verdict);
      if (verdict.key() != null) {
        added.add(verdict);
      }
    }
    book.add(added);
    List<RowNote> refused =
        verdicts.values().stream()
            .filter(verdict -> verdict.key() == null)
            .limit(StepCounts.EXAMPLES)
            .map(
                verdict ->
                    new RowNote(
                        RowNote.Kind.BAD,
                        "receipt=" + verdict.receipt(),
                        String.valueOf(verdict.refusal())))
            .toList();
    return new Done(
        List.copyOf(verdicts.values()),
        new Outcome(
            table.name(),
            receipts.size(),
            added.size(),
            0,
            0,
            repeated,
            receipts.size() - repeated - added.size(),
            refused));
  }

  /** A database's reason for refusing a row, as far as its sender may hear it. */
  public static String forCaller(String reason) {
    return QUOTED_ROW.matcher(reason).replaceAll("");
  }

  /** A NULL for a column that allows none, and has a default, asks for the default. */
  private static void read(
      Spool rows, List<UUID> receipts, Set<UUID> decided, MergeTarget target, Consumer<Row> out) {
    Iterator<UUID> receipt = receipts.iterator();
    List<TableColumn> columns = target.columns();
    Row values = new Row();
    rows.forEach(
        row -> {
          if (!decided.contains(receipt.next())) {
            values.clear();
            for (int i = 1; i < row.size(); i++) {
              TableColumn column = columns.get(i - 1);
              if (!row.hasValue(i)
                  && !column.nullable()
                  && column.fill() == TableColumn.Fill.DEFAULT) {
                values.addAbsent();
              } else {
                values.add(row, i);
              }
            }
            out.accept(values);
          }
        });
  }

  /** The positions of the rows that the caller should link, and could not. */
  private IntStream twins(List<Column> sent, Spool rows, List<String> match) {
    int[] columns =
        match.stream()
            .mapToInt(name -> 1 + sent.stream().map(Column::name).toList().indexOf(name))
            .toArray();
    Optional<SourceQuery> shown = source.only(match);
    if (match.isEmpty()
        || shown.isEmpty()
        || IntStream.of(columns).anyMatch(column -> column == 0)) {
      return IntStream.empty();
    }
    List<String> likenesses = new ArrayList<>();
    rows.forEach(row -> likenesses.add(likeness(row, columns)));
    Set<String> unseen = new HashSet<>(likenesses);
    int[] all = IntStream.range(0, columns.length).toArray();
    shown.get().read(row -> unseen.remove(likeness(row, all)));
    return IntStream.range(0, likenesses.size())
        .filter(i -> !likenesses.get(i).isEmpty() && !unseen.contains(likenesses.get(i)));
  }

  /** Loose, since the caller's collation is unknown here. Empty if any value is. */
  private static String likeness(Row row, int[] columns) {
    List<String> values =
        IntStream.of(columns)
            .mapToObj(i -> requireNonNullElse(row.text(i), "").strip().toLowerCase(Locale.ROOT))
            .toList();
    return values.contains("") ? "" : String.join("\n", values);
  }

  private Set<String> hidden(Set<String> keys) {
    if (!keys.isEmpty()) {
      source.only(List.of(sentKey.name())).orElseThrow().read(row -> keys.remove(row.text(0)));
    }
    return keys;
  }

  private MergeTarget target(List<Column> sent) {
    List<Field> fields =
        sent.stream()
            .map(
                column ->
                    new Field(
                        own(column.name()).orElseThrow().name(),
                        column.name(),
                        null,
                        null,
                        null,
                        List.of(),
                        step.place()))
            .toList();
    String content =
        step.from() instanceof ServeStep.Named named && named.content() ? named.name() : null;
    PullStep pull =
        PullStep.of(
            requireNonNullElse(content, table.name()), content != null, fields, step.place());
    return new Mapping(pull, contents, new Dataset(step.rowAlias(), sent))
        .target(session, table, Set.of());
  }

  private Optional<TableColumn> own(String alias) {
    return Names.find(alias, writable.keySet(), Column::name).map(writable::get);
  }

  private String nameOf(Column column) {
    return step.fields().stream()
        .filter(field -> field.alias().equals(column.name()))
        .map(Field::name)
        .findFirst()
        .orElse(column.name());
  }
}
