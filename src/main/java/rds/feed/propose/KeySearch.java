package rds.feed.propose;

import java.nio.file.Path;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rds.value.FieldType;
import rds.value.Row;

/** Finds the likeliest columns that tell all of a table's rows apart. Columns are indexes. */
public final class KeySearch {
  private static final int CANDIDATE_COLUMNS = 12;
  private static final int WIDEST = 3;

  /** How many candidates that pass on the first rows are tried on all of them. */
  private static final int WHOLE_CHECKS = 20;

  /** What MySQL can index, over all of a key's columns. */
  private static final int KEY_CHARACTERS = 750;

  /** The penalty of a column that is named as an id. */
  private static final int ID_LIKE = 2;

  private final TableProfile table;

  KeySearch(TableProfile table) {
    this.table = table;
  }

  /** The names of a key for these rows; none if none is found. */
  public static List<String> among(List<String> names, Consumer<Consumer<Row>> rows, Path scratch) {
    try (TableProfile table = new TableProfile("", names, names, scratch)) {
      rows.accept(table::accept);
      return new KeySearch(table).names();
    }
  }

  /** The aliases of a key of any columns; none if none is found. */
  List<String> names() {
    return best(this::isFull).orElse(List.of()).stream().map(table.aliases()::get).toList();
  }

  /** Whether every row has these values, and no two have the same. */
  boolean isKey(List<Integer> key) {
    return !key.isEmpty() && key.stream().allMatch(this::isFull) && table.isDistinct(key);
  }

  boolean isFull(int column) {
    ColumnProfile profile = table.columns().get(column);
    return profile.gaps == 0 && isShort(profile);
  }

  /** Whether under a tenth of the rows lack a value, and they lack its node too. */
  boolean isNearlyFull(int column) {
    ColumnProfile profile = table.columns().get(column);
    return profile.gaps * 10 < table.rows() && profile.gaps == profile.absences && isShort(profile);
  }

  boolean isNamedAsId(int column) {
    return penalty(column) <= ID_LIKE;
  }

  /** The likeliest key of up to three of the usable columns. */
  Optional<List<Integer>> best(IntPredicate usable) {
    List<Integer> columns =
        IntStream.range(0, table.rows() == 0 ? 0 : table.columns().size())
            .filter(usable.and(this::isLasting))
            .boxed()
            .sorted(Comparator.comparingInt(this::penalty))
            .limit(CANDIDATE_COLUMNS)
            .sorted()
            .toList();
    return subsets(columns)
        .filter(this::fitsAnIndex)
        .sorted(
            Comparator.comparingInt(
                    (List<Integer> key) -> key.stream().mapToInt(this::penalty).sum())
                .thenComparingInt(List::size))
        .filter(table::mayBeDistinct)
        .limit(WHOLE_CHECKS)
        .filter(table::isDistinct)
        .findFirst();
  }

  private static Stream<List<Integer>> subsets(List<Integer> columns) {
    return IntStream.range(1, 1 << columns.size())
        .filter(set -> Integer.bitCount(set) <= WIDEST)
        .mapToObj(set -> BitSet.valueOf(new long[] {set}).stream().mapToObj(columns::get).toList());
  }

  private boolean fitsAnIndex(List<Integer> key) {
    long coordinates = key.stream().filter(this::isCoordinate).count();
    return coordinates != 1
        && key.stream()
            .allMatch(column -> table.columns().get(column).longest <= KEY_CHARACTERS / key.size());
  }

  private boolean isLasting(int column) {
    ColumnProfile profile = table.columns().get(column);
    return isCoordinate(column)
        || isNamedAsId(column)
        || (!profile.isMeasure() && profile.type() != FieldType.BOOLEAN);
  }

  private boolean isCoordinate(int column) {
    return table.columns().get(column).words.matches("lat|lon|lng|latitude|longitude");
  }

  /** How unlikely a column is to be part of a key, by its name. */
  private int penalty(int column) {
    String words = table.columns().get(column).words;
    if (words.matches("id|guid|uuid")) {
      return ID_LIKE - 1;
    }
    if (words.matches("(.*_)?(id|guid|uuid|key|code|sku|isbn|no|nr|number)")) {
      return ID_LIKE;
    }
    if (isCoordinate(column)) {
      return 3;
    }
    return words.matches(".*id|(.*_)?(name|email|url|link|href|date|day|time|timestamp)") ? 5 : 7;
  }

  private static boolean isShort(ColumnProfile profile) {
    return profile.longest <= ColumnProfile.SHORT_TEXT && !profile.unreadable;
  }
}
