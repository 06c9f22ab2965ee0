package rds.manage;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.protocol.Compression;
import rds.respond.Call;
import rds.respond.CallOutcome;
import rds.respond.Reply;
import rds.respond.Responder;
import rds.site.Site;
import rds.site.tasks.Document;
import rds.source.SentSchema;
import rds.task.TaskXml;

/**
 * A response task's whole stream, as a caller would get it, for {@code rds run --from}.
 *
 * @param commit whether what the task's {@code RunSQL} writes is committed
 */
public record Export(
    Document task, @Nullable String account, Map<String, String> parameters, boolean commit) {

  /** Replaces the file only by a whole stream, compressed if its name ends in .zst or .gz. */
  public long write(Site site, Path file) throws IOException {
    Path target = file.toAbsolutePath();
    if (Files.isDirectory(target)) {
      throw Failure.wrong(file + " is a folder. Name a file.");
    }
    String name = target.toString();
    Compression compression =
        name.endsWith(".zst")
            ? Compression.ZSTD
            : name.endsWith(".gz") ? Compression.GZIP : Compression.IDENTITY;
    Path part =
        Files.createTempFile(requireNonNull(target.getParent()).toRealPath(), ".rds-export", null);
    try (Responder responder = site.responder()) {
      CallOutcome answered =
          answer(
              responder,
              compression,
              (status, headers) -> new BufferedOutputStream(Files.newOutputStream(part), 1 << 16));
      Failure failure = answered.failure();
      if (failure != null) {
        // The responder takes a full disk for a caller that went away.
        Throwable cause = failure.getCause();
        throw cause instanceof IOException || cause instanceof UncheckedIOException
            ? Failure.failed("Cannot write " + file + ": " + cause.getMessage(), cause)
            : failure;
      }
      Files.move(part, target, StandardCopyOption.ATOMIC_MOVE);
      return answered.rows();
    } finally {
      Files.deleteIfExists(part);
    }
  }

  public CallOutcome answer(Responder responder, Compression compression, Reply reply) {
    Map<String, String> query = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    query.putAll(parameters);
    query.put("task", task.name());
    query.put("pagesize", "0");
    UnaryOperator<@Nullable String> headers =
        Map.of("Accept-Encoding", compression.token(), SentSchema.HEADER, "1")::get;
    Call call = new Call(task.name(), TaskXml.response(task.xml()), account, query, headers, null);
    return commit ? responder.answer(call, reply) : responder.peek(call, reply);
  }
}
