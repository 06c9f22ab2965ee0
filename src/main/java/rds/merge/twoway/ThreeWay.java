package rds.merge.twoway;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.merge.base.Conflict;
import rds.merge.base.RowLayout;
import rds.merge.base.RowValues;
import rds.merge.base.RowVersions;
import rds.merge.base.SameValue;
import rds.merge.base.Side;
import rds.merge.plan.MergeTarget;
import rds.merge.twoway.Decision.Action;
import rds.merge.twoway.Decision.Contested;
import rds.task.WriteBack.OnConflict;

/**
 * Decides what becomes of a row, from its three versions alone. What one side has changed since the
 * ancestor holds. What both have changed, each in its own way, is a conflict.
 */
final class ThreeWay {
  private static final String UNSENT = "the step does not send such a change";
  private static final String STRANGERS = "the two rows have never been synced";
  private static final String ORPHAN = "the row that it refers to is deleted";

  /** The usual names of the time of a row's last change. */
  private static final Pattern STAMP =
      Pattern.compile(
          "(?i)(row_?|date_?)?(last_?)?(updated?|modified|changed|edited)(_?(at|on|date|time|ts|utc))?");

  private static final Pattern TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\d[T ]\\d");

  private final long step;
  private final RowLayout layout;
  private final Permissions permissions;
  private final OnConflict.Policy policy;
  private final int newest;
  private final boolean ownIds;
  private final boolean deletesMissing;
  private final BitSet updated = new BitSet();

  /** The columns in which two rows that were never synced conflict. Elsewhere the source wins. */
  private final BitSet contended = new BitSet();

  /** The columns that every edit of a row moves, and in which two edits thus never conflict. */
  private final BitSet stamps = new BitSet();

  private final BitSet references = new BitSet();
  private final Function<Conflict, @Nullable Side> choices;

  ThreeWay(
      long step,
      TwoWayStep twoWay,
      MergeTarget target,
      RowLayout layout,
      Function<Conflict, @Nullable Side> choices) {
    this.step = step;
    this.layout = layout;
    this.choices = choices;
    permissions = twoWay.permissions();
    ownIds = TwoWayStep.ownId(twoWay.step(), target.table()).isPresent();
    deletesMissing = target.deleteMissing() != null;
    OnConflict onConflict = twoWay.step().ownIds().writeBack().onConflict();
    policy = onConflict.policy();
    newest = layout.position(onConflict.column());
    if (policy == OnConflict.Policy.NEWEST && newest < 0) {
      throw twoWay
          .step()
          .place()
          .of("OnConflict")
          .wrong(
              "<OnConflict> compares \"%s\", which this step does not sync for %s."
                  .formatted(onConflict.column(), target.table().label()));
    }
    for (int i : TwoWayStep.sendable(target)) {
      String alias = TwoWayStep.alias(target, i);
      updated.set(i, i >= layout.keys() && permissions.updated().test(alias));
      stamps.set(i, STAMP.matcher(layout.name(i)).matches());
      contended.set(i, updated.get(i) || (!ownIds && permissions.inserted().test(alias)));
    }
  }

  /** Says that these columns refer to a two-way step's rows. */
  void refersBy(List<Integer> columns) {
    columns.forEach(references::set);
  }

  /** Whether this is a new row that has no key yet. */
  boolean isUnkeyed(RowValues row) {
    return ownIds && OwnIdWrites.isUnkeyed(row);
  }

  /** Whether it is held because each side has given the key to a row of its own. */
  boolean collides(Decision decision) {
    RowVersions row = decision.row();
    return !ownIds && decision.isHeld() && row.ancestor() == null && row.lacking() == null;
  }

  /** Whether the row must give up its key, to be sent as a new one. */
  boolean unlinks(Decision decision) {
    RowValues merged = decision.merged();
    return ownIds && merged != null && decision.row().source() == null && !isUnkeyed(merged);
  }

  /**
   * @param ties the bits of its {@link Tie}s
   */
  Decision decide(RowVersions row, long ties) {
    Side follows =
        Tie.FOLLOWS_SOURCE.isIn(ties)
            ? Side.SOURCE
            : Tie.FOLLOWS_LOCAL.isIn(ties) ? Side.LOCAL : null;
    Decision decision;
    if (row.local() != null && row.source() != null) {
      decision = byColumn(row, row.local(), row.source(), follows);
    } else if (row.lacking() == null) {
      decision = Decision.merging(row, null);
    } else if (follows != null && follows == row.lacking()) {
      decision = whole(row, follows, ORPHAN);
    } else if (row.local() == null) {
      decision = onlyAtSource(row, Tie.NEEDED.isIn(ties));
    } else {
      decision = onlyHere(row, row.local(), Tie.NEEDED.isIn(ties));
    }
    return Tie.WAITING.isIn(ties) ? decision.held() : decision;
  }

  private Decision byColumn(
      RowVersions row, RowValues local, RowValues source, @Nullable Side follows) {
    RowValues ancestor = row.ancestor();
    List<Contested> contested = new ArrayList<>();
    BitSet kept = new BitSet();
    for (int i : layout.differing(local, source)) {
      boolean editedHere = ancestor == null ? contended.get(i) : !layout.same(i, ancestor, local);
      boolean editedThere = ancestor == null || !layout.same(i, ancestor, source);
      if (!editedHere && !(follows == Side.LOCAL && references.get(i))) {
        continue;
      }
      if (isStamp(i, local, source)) {
        boolean later = SameValue.compare(local.get(i), source.get(i)) > 0;
        kept.set(i, ancestor != null && updated.get(i) && (later || !editedThere));
        continue;
      }
      Conflict conflict =
          Conflict.of(step, layout, row, i).because(ancestor == null ? STRANGERS : null);
      Contested result;
      if (follows != null && references.get(i)) {
        result = new Contested(conflict.because(ORPHAN), follows);
      } else if (ancestor != null && !updated.get(i)) {
        result = new Contested(conflict.because(UNSENT), Side.SOURCE);
      } else if (editedThere) {
        result = settled(conflict, row, updated.get(i));
      } else if (choices.apply(conflict) == Side.SOURCE) {
        // Someone has given up an edit that the source refused.
        result = new Contested(conflict, Side.SOURCE);
      } else {
        kept.set(i);
        continue;
      }
      contested.add(result);
      kept.set(i, result.kept() == Side.LOCAL);
    }
    if (contested.stream().anyMatch(each -> each.kept() == null)) {
      return new Decision(row, Action.HOLD, null, contested);
    }
    RowValues merged = RowValues.of(local.size(), i -> (kept.get(i) ? local : source).get(i));
    return new Decision(row, Action.MERGE, merged, contested);
  }

  private Decision onlyAtSource(RowVersions row, boolean needed) {
    if (row.ancestor() == null) {
      return Decision.merging(row, row.source());
    }
    if (!permissions.delete()) {
      return whole(row, Side.SOURCE, UNSENT);
    }
    return needed || edits(row.ancestor(), requireNonNull(row.source())).length > 0
        ? contest(row, needed, true)
        : sending(row);
  }

  private Decision onlyHere(RowVersions row, RowValues local, boolean needed) {
    RowValues ancestor = row.ancestor();
    if (ancestor == null && (!ownIds || isUnkeyed(local))) {
      return permissions.insert() || ownIds ? sending(row) : missing(row, UNSENT);
    }
    // With own ids and no ancestor, nothing says whether the row was edited before it was deleted.
    int[] edits =
        ancestor == null
            ? IntStream.range(0, deletesMissing ? layout.size() : 0).toArray()
            : edits(ancestor, local);
    if (needed || IntStream.of(edits).anyMatch(updated::get)) {
      return contest(row, needed, permissions.insert());
    }
    return missing(row, ancestor == null || edits.length == 0 ? null : UNSENT);
  }

  private int[] edits(RowValues ancestor, RowValues now) {
    return IntStream.of(layout.differing(ancestor, now))
        .filter(i -> !isStamp(i, ancestor, now))
        .toArray();
  }

  /** Goes by the values, since SQLite keeps times in columns of any type. */
  private boolean isStamp(int column, RowValues a, RowValues b) {
    return stamps.get(column)
        && Stream.of(a.get(column), b.get(column))
            .allMatch(text -> text == null || TIME.matcher(text).lookingAt());
  }

  /** For a row that the source lacks, and is not to get. */
  private Decision missing(RowVersions row, @Nullable String lossReason) {
    if (!deletesMissing) {
      return Decision.of(row, Action.KEEP_LOCAL);
    }
    return lossReason == null ? Decision.merging(row, null) : whole(row, Side.SOURCE, lossReason);
  }

  /** Sends an insert or a deletion, unless someone has given it up after the source refused it. */
  private Decision sending(RowVersions row) {
    return choices.apply(Conflict.of(step, layout, row, Conflict.WHOLE_ROW)) == Side.SOURCE
        ? whole(row, Side.SOURCE, null)
        : Decision.merging(row, row.local());
  }

  /** An edit against a deletion. */
  private Decision contest(RowVersions row, boolean needed, boolean localCanWin) {
    Conflict conflict =
        Conflict.of(step, layout, row, Conflict.WHOLE_ROW)
            .because(needed ? "a new or changed row refers to it" : null);
    Contested result = settled(conflict, row, localCanWin);
    Side kept = result.kept();
    if (kept == null) {
      return new Decision(row, Action.HOLD, null, List.of(result));
    }
    return kept == Side.SOURCE && row.source() == null && !deletesMissing
        ? new Decision(row, Action.KEEP_LOCAL, null, List.of(result))
        : new Decision(row, Action.MERGE, row.on(kept), List.of(result));
  }

  private Decision whole(RowVersions row, Side kept, @Nullable String reason) {
    Conflict conflict = Conflict.of(step, layout, row, Conflict.WHOLE_ROW).because(reason);
    return new Decision(row, Action.MERGE, row.on(kept), List.of(new Contested(conflict, kept)));
  }

  private Contested settled(Conflict conflict, RowVersions row, boolean localCanWin) {
    Side chosen = choices.apply(conflict);
    Side kept = chosen != null ? chosen : byPolicy(row);
    if (localCanWin) {
      return new Contested(conflict, kept);
    }
    String needs = conflict.column() == null ? "Insert" : "Update";
    return new Contested(
        conflict.because(
            "only a step with %s in its <WriteBack> can keep the local one".formatted(needs)),
        kept == Side.LOCAL ? null : kept);
  }

  private @Nullable Side byPolicy(RowVersions row) {
    return switch (policy) {
      case HOLD -> null;
      case SOURCE -> Side.SOURCE;
      case LOCAL -> Side.LOCAL;
      case NEWEST -> newer(row.local(), row.source());
    };
  }

  /** A deletion bears no time, so the edit wins. A tie goes to the source. */
  private Side newer(@Nullable RowValues local, @Nullable RowValues source) {
    return source == null
            || (local != null && SameValue.compare(local.get(newest), source.get(newest)) > 0)
        ? Side.LOCAL
        : Side.SOURCE;
  }
}
