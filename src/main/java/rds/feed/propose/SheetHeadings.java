package rds.feed.propose;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The first rows of a spreadsheet, among which its column headings may be. */
final class SheetHeadings {
  private static final int ROWS = 10;
  private static final int LONGEST = 100;

  /** The rows that are not empty: each cell's text by its column. */
  private final List<Map<String, String>> rows = new ArrayList<>();

  private long lastRow;

  void add(long row, String column, String text) {
    if (row != lastRow && rows.size() < ROWS) {
      rows.add(new HashMap<>());
      lastRow = row;
    }
    if (row == lastRow) {
      rows.get(rows.size() - 1)
          .putIfAbsent(column, text.substring(0, Math.min(text.length(), LONGEST)));
    }
  }

  /** How many rows are headings or a title above them; 0 if the first full row holds data. */
  int count() {
    int widest = rows.stream().mapToInt(Map::size).max().orElse(0);
    int first = 0;
    while (first < rows.size() && rows.get(first).size() == 1 && widest > 1) {
      first++;
    }
    if (first + 1 >= rows.size()) {
      return 0;
    }
    List<String> texts = List.copyOf(rows.get(first).values());
    boolean words = texts.stream().allMatch(text -> text.matches("(?s)\\s*[\\p{L}#%(].*"));
    return words && texts.stream().distinct().count() == texts.size() ? first + 1 : 0;
  }

  Optional<String> of(String column) {
    return count() == 0 ? Optional.empty() : Optional.ofNullable(rows.get(count() - 1).get(column));
  }
}
