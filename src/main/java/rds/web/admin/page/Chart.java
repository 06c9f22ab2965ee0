package rds.web.admin.page;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import rds.Words;
import rds.request.RunOptions.Mode;
import rds.site.history.RunRecord;

/** One measure of a task's recent syncs, the newest at the right. Sizes are percentages. */
public record Chart(String title, String most, List<Bar> bars) {
  public static final int RUNS = 40;

  /** One run's bar. That of a failed run fills the frame, and bears a cross. */
  public record Bar(RunRecord run, double left, double width, double height, String label) {
    public boolean failed() {
      return run.failure() != null;
    }
  }

  /** Duration and rows changed; nothing until two syncs have ended. */
  public static List<Chart> of(List<RunRecord> newestFirst) {
    List<RunRecord> syncs =
        newestFirst.stream()
            .filter(run -> run.mode() == Mode.APPLY && run.status() != RunRecord.Status.RUNNING)
            .limit(RUNS)
            .toList();
    return syncs.size() < 2
        ? List.of()
        : List.of(
            of("Duration", syncs, RunRecord::millis, Words::duration),
            of("Rows changed", syncs, RunRecord::changed, Words::number));
  }

  private static Chart of(
      String title,
      List<RunRecord> syncs,
      ToLongFunction<RunRecord> measure,
      LongFunction<String> words) {
    long most =
        syncs.stream().filter(run -> run.failure() == null).mapToLong(measure).max().orElse(0);
    double slot = 100.0 / Math.max(syncs.size(), RUNS / 2);
    List<Bar> bars = new ArrayList<>();
    for (RunRecord run : syncs) {
      long value = measure.applyAsLong(run);
      // Even one row among millions gets a bar that can be seen.
      double height =
          run.failure() != null ? 100 : value == 0 ? 1 : Math.max(4, 100.0 * value / most);
      String result = run.failure() == null ? words.apply(value) : Words.lower(run.status());
      String label = "Run " + run.id() + ": " + result;
      bars.add(new Bar(run, 100 - slot * (bars.size() + 0.8), slot * 0.8, height, label));
    }
    return new Chart(title, words.apply(most), bars);
  }
}
