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
import rds.protocol.XmlOutput;

/** Sends a reply's document, or turns a failure into an error that is safe to show the caller. */
record ReplyWriter(Path scratch) {
  /** The work gets the document, and what to run to wait until all of it has been sent. */
  CallOutcome write(Call call, Reply reply, BiFunction<XmlOutput, Runnable, CallOutcome> work) {

    Reply buffered = (status, headers) -> new BufferedSender(reply.open(status, headers), scratch);
    try (ReplyBody body =
        new ReplyBody(buffered, 200, Compression.choose(call.headers().apply("Accept-Encoding")))) {
      XmlOutput out = new XmlOutput(body);
      try {
        return work.apply(out, body::finish);
      } catch (PositionGap e) {
        Reply naming =
            (status, headers) -> {
              Map<String, String> all = new HashMap<>(headers);
              GapHeader.of(e.aliases).ifPresent(value -> all.put(GapHeader.NAME, value));
              return reply.open(status, all);
            };
        refuse(naming, 409, requireNonNull(e.getMessage()));
        return CallOutcome.NO_ROWS;
      } catch (DataAccessException e) {
        return fail(SqlErrors.failure("The database failed", e), body, out, reply);
      } catch (Failure e) {
        return fail(e, body, out, reply);
      }
    } catch (IOException | UncheckedIOException e) {
      return new CallOutcome(0, false, Failure.passing("The caller went away before the end.", e));
    }
  }

  static void refuse(Reply reply, int status, String message) {
    try (ReplyBody body = new ReplyBody(reply, status, Compression.IDENTITY)) {
      new XmlOutput(body).error(message);
    } catch (IOException | UncheckedIOException e) {
      // Nobody is left to tell.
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
      refuse(reply, failure instanceof BadCall bad ? bad.status : passing ? 503 : 500, message);
    }
    return new CallOutcome(0, false, failure);
  }
}
