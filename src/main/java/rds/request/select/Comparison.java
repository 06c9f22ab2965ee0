package rds.request.select;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.compare.HashedRows;
import rds.compare.KeySet;
import rds.compare.RowHasher;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.Session;
import rds.database.schema.TableColumn;
import rds.merge.base.BaseTable;
import rds.merge.base.RowLayout;
import rds.merge.ids.SourceIds;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.Mapping;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.RowScope;
import rds.merge.twoway.Fetched;
import rds.protocol.Dataset;
import rds.protocol.Digest;
import rds.protocol.RowsRequest.Part;
import rds.protocol.RowsRequest.Recipe;
import rds.protocol.RowsRequest.Selection;
import rds.protocol.RowsRequest.Want;
import rds.request.context.RunContext;
import rds.spill.LongMap;
import rds.spill.ScratchSpace;
import rds.spill.Spool;
import rds.value.Row;

/** The requester's side of comparing one table: it finds the keys at which the source differs. */
public final class Comparison implements RowSelection, RowScope {
  /** Fetching a smaller table costs no more than comparing it. */
  static final int FEWEST_ROWS = 32;

  private final Session session;
  private final MergeTarget target;
  private final Progress progress;
  private final LocalOnlyKeys known;
  private final Selection selection;
  private final RowHasher hasher;

  /** With no key, the whole row is one. Equal rows then add up to its weight. */
  private final int keyColumns;

  private final HashedRows local;
  private final ScratchSpace scratch;
  private final Spool differingRows;
  private final KeySet localOnly = new KeySet();
  private final KeySet stillKnown = new KeySet();
  private @Nullable Long sum;
  private int cells;
  private long sourceRows;

  /** Null while unknown, and for good if all rows are to be fetched. */
  private @Nullable KeySet differing;

  private boolean repeatsAdded;
  private long localRows;

  /** Present if a field has a lookup. Rows are then hashed with the source's ids. */
  private @Nullable SourceIds ids;

  private final Row translated = new Row();

  /** Whether earlier steps write, and so could change the ids that this one looks up. */
  private final boolean afterWrites;

  /** Present for a two-way step, whose source is compared with the base, and not with the table. */
  private final @Nullable BaseTable base;

  private @Nullable LongMap unedited;

  Comparison(
      RunContext context,
      Session session,
      MergeTarget target,
      Dataset dataset,
      LocalOnlyKeys known,
      boolean afterWrites,
      @Nullable BaseTable base) {
    this.base = base;
    this.afterWrites = afterWrites;
    this.session = session;
    this.target = target;
    this.progress = context.progress();
    this.known = known;
    List<String> columns = Mapping.aliases(target);
    List<Part> parts = target.synced().stream().map(field -> part(field, columns)).toList();
    keyColumns = target.isKeyless() ? parts.size() : target.keys();
    Recipe recipe = new Recipe(base == null ? known.seed() : RowLayout.SEED, keyColumns, parts);
    selection = new Selection(dataset.alias(), columns, recipe);
    hasher = RowHasher.ofStored(recipe);
    local = new HashedRows(context.comparisons());
    scratch = new ScratchSpace(context.scratch());
    differingRows = new Spool(context.comparisons());
  }

  static Part part(MappedColumn field, List<String> columns) {
    String constant = field.alias() == null ? requireNonNull(field.fallback()).get().text() : null;
    return new Part(
        columns.indexOf(field.alias()), constant, field.converter().declared(), field.incoming());
  }

  @Override
  public boolean confirm() {
    return ids == null || !afterWrites || differing == null || ids.stillHold();
  }

  private Row asSent(Row stored, int fields) {
    if (ids == null) {
      return stored;
    }
    ids.translate(stored, 0, fields, translated);
    return translated;
  }

  public void scan() {
    progress.begin("Comparing " + target.table().label());
    if (base == null) {
      scanTable();
    } else {
      Row none = new Row();
      unedited = base.hashes((id, weight) -> local.add(none, id, weight), scratch);
    }
    local.shrink();
  }

  private void scanTable() {
    List<TableColumn> columns = target.synced().stream().map(MappedColumn::column).toList();
    String list = columns.stream().map(TableColumn::sql).collect(joining(", "));
    ids =
        Optional.of(new SourceIds(session, target.synced(), scratch))
            .filter(SourceIds::translates)
            .orElse(null);
    Row key = new Row();
    session.scan(
        Query.of("SELECT " + list + " FROM " + target.covered()),
        ResultColumn.first(columns.stream().map(TableColumn::type).toList()),
        row -> {
          hasher.hash(asSent(row, row.size()));
          key.clear();
          for (int i = 0; i < keyColumns; i++) {
            key.add(row, i);
          }
          boolean ours = known.keys().contains(hasher.key());
          if (ours) {
            stillKnown.add(hasher.key());
          }
          local.add(key, hasher.key(), ours ? 0 : hasher.weight());
          if (local.count() % 4096 == 0) {
            progress.advance(0);
          }
        });
  }

  /** Takes in the source's digest, and gives how many cells or keys the next request will need. */
  public int takeDigest(Digest theirs, int room) {
    if (sum == null) {
      sum = theirs.sum();
      sourceRows = theirs.rows();
      long estimate = local.estimate(theirs);
      differing = estimate == 0 ? new KeySet() : null;
      // Past this, a sketch and the rows together would cost more than all of the rows.
      cells =
          estimate == 0 || estimate > theirs.rows() * 0.6 + 8
              ? 0
              : (int) Math.min(48 + estimate * 1.6, Integer.MAX_VALUE / 4.0);
    } else if (cells > 0) {
      differing = local.sketch(cells).differences(theirs.cells()).orElse(null);
      cells = differing == null ? 2 * cells : 0;
    }
    if (differing != null && !repeatsAdded && !target.hasUniqueKey() && !target.isKeyless()) {
      // Two local rows could equal two of the source's, of which only the last is right.
      local.repeatedKeys().limit(room + 1L).forEach(differing::add);
      repeatsAdded = true;
    }
    if (cells + (differing == null ? 0 : differing.size()) > room) {
      cells = 0;
      differing = null;
    }
    return cells + (differing == null ? 0 : differing.size());
  }

  public boolean needsSketch() {
    return cells > 0;
  }

  /** Ends the comparing, and lists the local rows whose keys differ. */
  public void finish() {
    localRows = differing == null ? local.count() : 0;
    if (differing != null && base == null) {
      local.pick(
          differing,
          key -> {
            differingRows.add(key);
            localRows++;
          });
      differingRows.shrink();
    }
  }

  public Want wantDigest() {
    return new Want(selection, sum, cells, null, null);
  }

  /** How many rows the source has in all. */
  public long sourceRows() {
    return sourceRows;
  }

  @Override
  public Want want(String alias, List<String> columns) {
    return new Want(
        selection, sum, 0, differing == null ? null : differing.stream().boxed().toList(), null);
  }

  @Override
  public Optional<RowScope> beginReading() {
    return Optional.of(this);
  }

  @Override
  public Fetched fetched(MergeTarget ignored) {
    KeySet asked = differing;
    // A reading uses them up.
    LongMap hashes = unedited;
    unedited = null;
    return asked == null
        ? Fetched.ALL
        : new Fetched(out -> asked.stream().forEach(out), hashes, false);
  }

  @Override
  public Optional<Strategy> fallback() {
    return Optional.of(Strategy.ALL_ROWS);
  }

  @Override
  public long localRows() {
    return localRows;
  }

  @Override
  public Optional<Spool> keys() {
    return differing == null ? Optional.empty() : Optional.of(differingRows);
  }

  @Override
  public void localOnly(Row key) {
    if (localOnly.size() < LocalOnlyKeys.MOST) {
      localOnly.add(hasher.keyOf(asSent(key, target.keys())));
    }
  }

  @Override
  public void committed() {
    KeySet examined = differing;
    if (examined != null) {
      stillKnown.stream().filter(key -> !examined.contains(key)).forEach(localOnly::add);
    }
    known.replace(localOnly);
  }

  @Override
  public void close() {
    local.close();
    differingRows.close();
    scratch.close();
  }
}
