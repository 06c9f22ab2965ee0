package rds.push;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import rds.database.Session;
import rds.merge.record.Recorder;
import rds.merge.record.RowImage;
import rds.source.SqlScript;
import rds.task.RunSql;
import rds.value.Row;

/**
 * Keeps a {@code RunSQL} that follows a push from marking rows which came after the push had read
 * its own. If the pushed queries give other rows by then, they are pushed again before the commit.
 */
record LateRows(Recorder recorder, List<RunSql> steps, List<Pushed> pushes) implements Recorder {
  /** A push, and a digest of what it would have sent just before it began. */
  record Pushed(String digest, Supplier<String> digestNow, Runnable again) {
    void catchUp() {
      if (!digest.equals(digestNow.get())) {
        again.run();
      }
    }
  }

  @Override
  public void begin(Session session) {
    if (!showsUnmarked(session)) {
      pushes.forEach(Pushed::catchUp);
    }
    recorder.begin(session);
  }

  @Override
  public void commit(Session session) {
    if (showsUnmarked(session)) {
      pushes.forEach(Pushed::catchUp);
    }
    recorder.commit(session);
  }

  /**
   * Whether another session can still read the rows as they were before the statements marked them.
   * If not, late rows are looked for before the statements run.
   */
  private boolean showsUnmarked(Session session) {
    return !session.dialect().writerLocksAll()
        && steps.stream()
            .flatMap(step -> SqlScript.parse(step.sql(), session.dialect(), Map.of()).stream())
            .allMatch(
                each ->
                    each.code()
                        .matches("(?is)(SELECT|WITH|INSERT|UPDATE|DELETE|REPLACE|MERGE|SET)\\b.*"));
  }

  @Override
  public void nextMerge() {
    recorder.nextMerge();
  }

  @Override
  public void ranSql() {
    recorder.ranSql();
  }

  @Override
  public void record(RowImage image, Row values, int width) {
    recorder.record(image, values, width);
  }

  @Override
  public int mark() {
    return recorder.mark();
  }

  @Override
  public void rollBack(int mark) {
    recorder.rollBack(mark);
  }
}
