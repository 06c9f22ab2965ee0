package rds.push;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.protocol.Compression;
import rds.protocol.RowsRequest;
import rds.protocol.XmlCursor;
import rds.protocol.XmlNames;
import rds.protocol.XmlOutput;
import rds.request.Report;
import rds.request.RunOptions;
import rds.respond.BadCall;
import rds.respond.Call;
import rds.writeback.SourceInserts;
import rds.writeback.WriteBackBatch;

/** What the two sides of a push say beyond the documents of a pull. */
final class PushProtocol {
  /** The header that ties a push's requests together. Without it, one request brings all rows. */
  static final String ID = "RDS-Push";

  static final String OUTCOME = "Outcome";

  /** Well above what the comparisons and fresh starts of one run can take. */
  static final int MOST_TURNS = 30;

  private static final String MODE = "RDS-Mode";
  private static final String DELETES = "RDS-Allow-Deletes";
  private static final List<String> COUNTS =
      List.of("received", "inserted", "updated", "deleted", "duplicates", "skipped", "linked");

  /** What the receiving site replies: its next request for rows, or else how its run ended. */
  record Turn(@Nullable RowsRequest request, @Nullable Report report) {}

  private PushProtocol() {}

  static Map<String, String> headers(RunOptions options) {
    return Map.of(
        WriteBackBatch.HEADER,
        "push",
        MODE,
        XmlNames.word(options.mode()),
        DELETES,
        Boolean.toString(options.allowDeletes()),
        "Content-Type",
        "application/xml",
        "Content-Encoding",
        Compression.ZSTD.token());
  }

  static RunOptions options(Call call) {
    String asked = requireNonNullElse(call.headers().apply(MODE), "apply");
    RunOptions.Mode mode =
        XmlNames.constant(RunOptions.Mode.class, asked)
            .orElseThrow(() -> new BadCall(400, MODE + " is apply, dry-run or verify."));
    return new RunOptions(mode, null, "true".equals(call.headers().apply(DELETES)));
  }

  static void write(List<Outcome> steps, List<String> warnings, String task, XmlOutput out) {
    out.root(OUTCOME, task);
    for (Outcome step : steps) {
      long[] counts = {
        step.received(),
        step.inserted(),
        step.updated(),
        step.deleted(),
        step.duplicates(),
        step.skipped(),
        step.linked()
      };
      out.start("Step").attribute("table", step.table());
      IntStream.range(0, counts.length).forEach(i -> out.attribute(COUNTS.get(i), counts[i]));
      for (RowNote row : step.rows()) {
        out.start("Row")
            .attribute("kind", XmlNames.word(row.kind()))
            .attribute("key", row.key())
            .attribute("detail", SourceInserts.forCaller(row.detail()))
            .end();
      }
      out.end();
    }
    warnings.forEach(warning -> out.start("Warning").attribute("text", warning).end());
    out.finish();
  }

  static Report read(XmlCursor in) throws XMLStreamException {
    List<Outcome> steps = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    while (in.child()) {
      if (in.name().equals("Step")) {
        steps.add(step(in));
      } else {
        warnings.add(in.required("text"));
        in.xml().skipElement();
      }
    }
    return new Report(null, 0, 0, steps, warnings);
  }

  private static Outcome step(XmlCursor in) throws XMLStreamException {
    String table = in.required("table");
    long[] n = new long[COUNTS.size()];
    for (int i = 0; i < n.length; i++) {
      n[i] = in.number(COUNTS.get(i), 0);
    }
    List<RowNote> rows = new ArrayList<>();
    while (in.child()) {
      RowNote.Kind kind =
          XmlNames.constant(RowNote.Kind.class, in.required("kind")).orElse(RowNote.Kind.BAD);
      rows.add(new RowNote(kind, in.required("key"), in.required("detail")));
      in.xml().skipElement();
    }
    return new Outcome(table, n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[0], true, rows);
  }
}
