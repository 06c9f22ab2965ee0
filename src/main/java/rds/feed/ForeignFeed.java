package rds.feed;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import rds.Failure;
import rds.protocol.Dataset;
import rds.protocol.RowSink;
import rds.remote.Download;
import rds.task.Field;
import rds.task.PullStep;

/** Someone else's XML, which declares no columns and has no {@code End} to prove it whole. */
public final class ForeignFeed implements Feed {
  private final Download first;
  private final List<PullStep> steps;

  private final ConditionalFetch copies;
  private final Consumer<String> warnings;
  private final FeedLayout layout;
  private List<Download> documents;
  private final PageWalk pages;
  private boolean paged;

  public ForeignFeed(
      Download first,
      List<PullStep> steps,
      PageWalk pages,
      ConditionalFetch copies,
      Consumer<String> warnings) {
    this.first = first;
    this.steps = steps;
    this.pages = pages;
    this.copies = copies;
    this.warnings = warnings;
    this.layout = FeedLayout.of(steps);
    this.documents = List.of(first);
  }

  /** Fetches the other pages, if the task says that there are any. */
  public void fetch(boolean fromFile) {
    // Without this check, such a step would only be told to list its fields.
    if (steps.stream().anyMatch(step -> step.createTable() && step.fields().isEmpty())
        && first.read(in -> in.name().equalsIgnoreCase("html"))) {
      throw Failure.failed(
          "%s answered with a web page in place of its rows. An RDS site serves them at /RDSResponder?task=NAME."
              .formatted(first.uri()));
    }
    String url = steps.get(0).feed().url();
    boolean counted = PageWalk.counts(url) && !fromFile;
    paged = counted || layout.nextPage() != null;
    if (paged) {
      Map<String, List<String>> rows = new LinkedHashMap<>();
      for (PullStep step : steps) {
        rows.computeIfAbsent(step.feed().rowAlias(), any -> new ArrayList<>())
            .addAll(
                step.fields().isEmpty()
                    ? step.key()
                    : step.fields().stream().map(Field::alias).toList());
      }

      documents = pages.from(first, counted ? url : null, layout, rows);
    }
  }

  @Override
  public Optional<Dataset> dataset(PullStep step) {
    return Optional.empty();
  }

  @Override
  public void await() {
    documents.forEach(Download::await);
  }

  @Override
  public void read(List<RowSink> sinks, boolean locksHeld) {
    ForeignReader reader = new ForeignReader(sinks, layout.withoutLink());
    for (Download document : documents) {
      reader.read(reading -> document.read(locksHeld, reading));
    }
    for (int i = 0; i < sinks.size(); i++) {
      String rowAlias = sinks.get(i).rowAlias();
      for (PullStep step : steps) {
        if (!step.feed().rowAlias().equals(rowAlias)) {
          continue;
        }
        if (reader.rows(i) == 0) {
          checkEmpty(step, reader);
        } else {
          warnOfDrift(step, reader.absentAliases(i), reader);
        }
      }
    }
  }

  private void checkEmpty(PullStep step, ForeignReader reader) {
    if (ForeignReader.isErrorPage(reader.root())) {
      throw Failure.failed(
          "%s answered with an <%s> page in place of its rows. Open the URL to see why."
              .formatted(first.uri(), reader.root()));
    }
    String rowAlias = step.feed().rowAlias();
    if (!step.feed().allowEmpty()) {
      throw Failure.failed(
          "%s has no rows called \"%s\".%s Check <RowAlias>; if the feed may be empty, add <AllowEmpty>true</AllowEmpty>."
              .formatted(first.uri(), rowAlias, reader.hint(rowAlias)));
    }
  }

  private void warnOfDrift(PullStep step, List<String> absentAliases, ForeignReader reader) {
    for (Field field : step.fields()) {
      if (field.value() == null && absentAliases.contains(field.alias())) {
        warnings.accept(
            "%s: No row has \"%s\".%s Check the field's <Alias>, or give it a <Value>."
                .formatted(field.place(), field.alias(), reader.hint(field.alias())));
      }
    }
  }

  @Override
  public void committed() {
    try {
      // An unchanged first page says nothing of the others.
      if (!paged) {
        copies.keep();
      }
    } catch (IOException e) {
      warnings.accept(
          "Cannot keep a copy of the feed (%s), so the next run fetches all of it."
              .formatted(e.getMessage()));
    }
  }

  @Override
  public void close() {
    pages.close();
  }
}
