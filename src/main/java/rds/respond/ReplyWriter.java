package rds.respond;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.database.ReplicatedWrites;
import rds.database.SqlErrors;
import rds.protocol.Compression;
import rds.protocol.GapHeader;
import rds.protocol.PackedRows;
import rds.protocol.XmlOutput;

/** Sends a reply's document, or turns a failure into an error that is safe to show the caller. */
record ReplyWriter(Path scratch) {
  /** Gets the document, and what to run to wait until all of it has been sent. */
  interface Work extends BiFunction<XmlOutput, Runnable, CallOutcome> {}

  CallOutcome write(Call call, Reply reply, Work work) {
    Reply buffered = (status, headers) -> new BufferedSender(reply.open(status, headers), scratch);
    Compression compression = Compression.choose(call.headers().apply("Accept-Encoding"));
    return write(new ReplyBody(buffered, 200, compression, isPacked(call)), reply, work);
  }

  /** The same, and writes the whole document to the kept body even if the caller goes away. */
  CallOutcome write(Call call, Reply reply, KeptResponses.Body kept, Work work) {
    Reply buffered =
        (status, any) -> new BufferedSender(reply.open(status, kept.headers(0)), kept.file);
    Work completing =
        (out, finish) -> {
          Runnable finishing =
              () -> {
                kept.complete(0);
                finish.run();
              };
          CallOutcome outcome = work.apply(out, finishing);
          kept.complete(outcome.rows());
          return outcome;
        };
    try (kept) {
      CallOutcome outcome =
          write(new ReplyBody(buffered, 200, Compression.ZSTD, isPacked(call)), reply, completing);
      if (outcome.failure() == null) {
        kept.sent();
      }
      return outcome;
    }
  }

  private static boolean isPacked(Call call) {
    return PackedRows.VERSION.equals(call.headers().apply(PackedRows.HEADER));
  }

  private static CallOutcome write(ReplyBody body, Reply reply, Work work) {
    try (body) {
      XmlOutput out = body.document();
      try {
        return work.apply(out, body::finish);
      } catch (PositionGap e) {
        Reply naming =
            (status, headers) -> {
              Map<String, String> all = new HashMap<>(headers);
              GapHeader.of(e.aliases).ifPresent(value -> all.put(GapHeader.NAME, value));
              return reply.open(status, all);
            };
        ReplyBody.refuse(naming, 409, requireNonNull(e.getMessage()));
        return CallOutcome.NO_ROWS;
      } catch (DataAccessException e) {
        return fail(SqlErrors.failure("The database failed", e), body, out, reply);
      } catch (Failure e) {
        return fail(e, body, out, reply);
      }
    } catch (IOException | UncheckedIOException e) {
      return CallOutcome.callerLeft(e);
    }
  }

  private static CallOutcome fail(Failure failure, ReplyBody body, XmlOutput out, Reply reply) {
    boolean passing = failure.kind() == Failure.Kind.PASSING;
    String message =
        failure instanceof BadCall
            ? failure.getMessage()
            : failure instanceof ReplicatedWrites.Trouble trouble
                ? trouble.outcome()
                : passing
                    ? "The site cannot use its database just now. Try again soon."
                    : "The task failed on this site. Its admin will find the reason on the task's page and in the log.";
    if (body.started()) {
      out.error(message);
    } else {
      int status = failure instanceof BadCall bad ? bad.status : passing ? 503 : 500;
      ReplyBody.refuse(reply, status, message);
    }
    return new CallOutcome(0, false, failure);
  }
}
