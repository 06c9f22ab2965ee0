package rds.respond;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.capture.ChangeProbe;
import rds.capture.ChangeSources;
import rds.compare.KeySet;
import rds.protocol.Dataset;
import rds.protocol.Digest;
import rds.protocol.Receipt;
import rds.protocol.ResponseDocument;
import rds.protocol.RowWriter;
import rds.protocol.RowsRequest;
import rds.protocol.RowsRequest.Selection;
import rds.protocol.RowsRequest.Want;
import rds.protocol.TaskDescription;
import rds.protocol.XmlOutput;
import rds.source.SourceQuery;
import rds.task.ResponseTask;
import rds.task.ServeStep;
import rds.value.Column;
import rds.value.Row;

/** Answers one call, in whichever of the protocol's forms it came. */
final class Exchange {
  /** Equal for the requests of one comparison. */
  private record Comparison(
      ResponseTask task,
      @Nullable String account,
      Map<String, String> query,
      List<Selection> selections,
      Map<String, String> since) {}

  private final Call call;
  private final Supplier<TaskExecution> executions;
  private final PendingRows pending;
  private final Path scratch;
  private final XmlOutput out;
  private final Runnable finish;
  private final Map<String, String> since = new HashMap<>();
  private long rows;

  /** {@code finish} returns once all that was written to {@code out} has been sent. */
  Exchange(
      Call call,
      Supplier<TaskExecution> executions,
      PendingRows pending,
      Path scratch,
      XmlOutput out,
      Runnable finish) {
    this.pending = pending;
    this.finish = finish;
    this.call = call;
    this.executions = executions;
    this.scratch = scratch;
    this.out = out;
  }

  void describe() {
    boolean runsSql = TaskExecution.runsSql(call.task());
    List<Dataset> datasets = new ArrayList<>();
    Map<String, List<String>> keys = Map.of();
    try (TaskExecution execution = executions.get()) {
      if (TaskDescription.WITH_KEYS.equals(call.headers().apply(TaskDescription.HEADER))) {
        keys = execution.declaredKeys();
      }
      execution.look(
          (step, source) -> datasets.add(ChangeSources.described(step, source).dataset()));
    } catch (Failure e) {
      if (!runsSql) {
        throw e;
      }
      // A query may read a table that an earlier RunSQL makes.
      datasets.clear();
      try (TaskExecution execution = executions.get()) {
        execution.run(false, (step, source) -> datasets.add(source.dataset()));
      }
    }
    // A comparison takes several requests, and RunSQL must run once.
    new TaskDescription(datasets, !runsSql, keys).write(call.name(), out);
  }

  /** A HEAD: fails as a GET would, as far as can be told without running {@code RunSQL}. */
  void check(PagedResponses pages) {
    if (call.parameter("page").isPresent()) {
      plain(pages, false);
      return;
    }
    call.parameter("pagesize").ifPresent(Exchange::pageSize);
    try (TaskExecution execution = executions.get()) {
      execution.check();
    }
    out.root(ResponseDocument.ROOT, call.name()).finish();
  }

  /** A GET: every dataset and column, whole or by the page. */
  long plain(PagedResponses pages, boolean commit) {
    Optional<String> token = call.parameter("page");
    if (token.isPresent()) {
      return pages.next(call, token.get(), out);
    }
    Optional<Integer> asked = call.parameter("pagesize").map(Exchange::pageSize);
    out.root(ResponseDocument.ROOT, call.name());
    if (call.task().steps().stream()
        .noneMatch(step -> step instanceof ServeStep serve && asked.orElse(serve.pageSize()) > 0)) {
      return stream(commit, null, Optional::of);
    }
    Snapshot snapshot =
        take(commit, (step, source, into) -> into.add(source, asked.orElse(step.pageSize()), null));
    return pages.first(call, snapshot, out);
  }

  /** A POST: some columns of some datasets, or their digests. */
  CallOutcome asked(RowsRequest ask, SnapshotCache shelf) {
    Map<String, Want> wants = byAlias(ask);
    out.root(ask.digests() ? Digest.ROOT : ResponseDocument.ROOT, call.name());
    if (!ask.digests()
        && ask.wants().stream().allMatch(want -> want.selection().recipe() == null)) {
      return new CallOutcome(
          stream(ask.commit(), ask.destination(), source -> select(source, wants)), true, null);
    }
    if (TaskExecution.runsSql(call.task())) {
      throw new BadCall(400, "This task cannot be compared. Ask for all of its rows.");
    }
    Comparison key =
        new Comparison(
            call.task(),
            call.account(),
            call.query(),
            ask.wants().stream().map(Want::selection).toList(),
            since);
    boolean continues = ask.wants().stream().anyMatch(want -> want.sum() != null);
    Snapshot snapshot =
        (continues ? shelf.take(key) : Optional.<Snapshot>empty()).orElseGet(() -> hashed(wants));
    boolean kept = false;
    try {
      List<Want> ordered =
          snapshot.parts().stream()
              .map(part -> wanted(part.dataset(), wants).orElseThrow())
              .toList();
      for (int i = 0; i < ordered.size(); i++) {
        Long sum = ordered.get(i).sum();
        if (sum != null && sum != snapshot.parts().get(i).rows().digest(0).sum()) {
          throw new BadCall(
              409, "The rows have changed since the comparison began. Ask for all of them.");
        }
      }
      for (int i = 0; i < ordered.size(); i++) {
        answer(ask, ordered.get(i), snapshot.parts().get(i));
      }
      if (ask.digests()) {
        shelf.put(key, snapshot);
        kept = true;
      }
      ResponseDocument.end(out, rows, null);
      return new CallOutcome(rows, !ask.digests(), null);
    } finally {
      if (!kept) {
        snapshot.close();
      }
    }
  }

  /** What to watch for a change after the positions of a request; nothing if there is one. */
  List<ChangeProbe> probes(RowsRequest ask) {
    byAlias(ask);
    List<List<ChangeProbe>> probes = new ArrayList<>();
    try (TaskExecution execution = executions.get()) {
      execution.follow(
          (step, changes) ->
              Optional.ofNullable(since.get(step.rowAlias()))
                  .map(changes::probes)
                  .ifPresent(probes::add));
    }
    return probes.contains(List.of()) ? List.of() : probes.stream().flatMap(List::stream).toList();
  }

  private void answer(RowsRequest ask, Want want, Snapshot.Part part) {
    if (ask.digests()) {
      if (want.selection().recipe() != null) {
        part.rows().digest(want.cells()).write(part.dataset().alias(), out);
      }
    } else if (want.keys() != null) {
      KeySet keys = KeySet.of(want.keys().stream().mapToLong(Long::longValue));
      write(part.dataset(), writer -> part.rows().pick(keys, writer));
    } else {
      write(part.dataset(), part.rows().rows()::forEach);
    }
  }

  /** Sends the rows of the datasets that the selector keeps. */
  private long stream(
      boolean commit,
      RowsRequest.@Nullable Destination destination,
      Function<SourceQuery, Optional<SourceQuery>> selector) {
    Consumer<SourceQuery> sender =
        all -> selector.apply(all).ifPresent(source -> write(source.dataset(), source::read));
    if (!TaskExecution.runsSql(call.task())) {
      try (TaskExecution execution = executions.get()) {
        execution.deliver(false, since, (step, all) -> sender.accept(all));
      }
      ResponseDocument.end(out, rows, null);
      return rows;
    }
    if (!since.isEmpty()) {
      throw new PositionGap(List.copyOf(since.keySet()));
    }
    try (QueueFetch fetch = new QueueFetch(call, pending, destination, scratch, out::keepAlive)) {
      out.attribute(Receipt.ATTRIBUTE, commit && destination != null ? fetch.receipt() : null);
      List<SourceQuery> taken =
          fetch.take(executions, commit, all -> selector.apply(all).isPresent());
      // A connection that the caller has closed takes one write, and fails only the next.
      out.keepAlive();
      taken.forEach(sender);
      ResponseDocument.end(out, rows, null);
      finish.run();
      fetch.delivered();
      return rows;
    }
  }

  private void write(Dataset dataset, Consumer<Consumer<Row>> reader) {
    RowWriter writer = new RowWriter(out, dataset);
    reader.accept(writer);
    out.end();
    rows += writer.rows();
  }

  private interface Taker {
    void take(ServeStep step, SourceQuery source, Snapshot into);
  }

  private Snapshot hashed(Map<String, Want> wants) {
    return take(
        false,
        (step, all, into) ->
            select(all, wants)
                .ifPresent(
                    source ->
                        into.add(
                            source,
                            0,
                            wanted(source.dataset(), wants).orElseThrow().selection().recipe())));
  }

  private Snapshot take(boolean commit, Taker taker) {
    return TaskExecution.retrying(
        executions,
        execution -> {
          Snapshot snapshot = new Snapshot(scratch, out::keepAlive);
          try {
            execution.deliver(commit, since, (step, source) -> taker.take(step, source, snapshot));
            if (commit && TaskExecution.runsSql(call.task())) {
              execution.commit();
            }
            return snapshot;
          } catch (RuntimeException | Error e) {
            snapshot.close();
            throw e;
          }
        });
  }

  private Map<String, Want> byAlias(RowsRequest ask) {
    Map<String, Want> wants = new HashMap<>();
    for (Want want : ask.wants()) {
      String alias = want.selection().alias();
      boolean known =
          call.task().steps().stream()
              .anyMatch(step -> step instanceof ServeStep serve && serve.rowAlias().equals(alias));
      if (!known || wants.put(alias, want) != null) {
        throw new BadCall(
            400, "Ask once for each alias, and only for those in the task's description.");
      }
      if (want.since() != null) {
        since.put(alias, want.since());
      }
    }
    return wants;
  }

  /** Asking for a dataset's changes is asking for its gone keys too. */
  private Optional<Want> wanted(Dataset dataset, Map<String, Want> wants) {
    boolean gone = since.keySet().stream().map(Dataset::gone).anyMatch(dataset.alias()::equals);
    return gone
        ? Optional.of(
            Want.all(
                new Selection(
                    dataset.alias(), dataset.columns().stream().map(Column::name).toList(), null)))
        : Optional.ofNullable(wants.get(dataset.alias()));
  }

  private Optional<SourceQuery> select(SourceQuery source, Map<String, Want> wants) {
    return wanted(source.dataset(), wants)
        .map(
            want ->
                source
                    .only(want.selection().columns())
                    .orElseThrow(
                        () ->
                            new BadCall(
                                400,
                                "Ask once for each column, and only for those in the task's description.")));
  }

  private static int pageSize(String text) {
    if (!text.matches("\\d{1,9}")) {
      throw new BadCall(400, "pagesize must be a number of rows, or 0 for all.");
    }
    return Integer.parseInt(text);
  }
}
