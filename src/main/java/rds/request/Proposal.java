package rds.request;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static rds.task.TaskText.element;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import rds.Failure;
import rds.Progress;
import rds.remote.Client;
import rds.remote.Download;
import rds.stream.Dataset;
import rds.stream.Description;
import rds.stream.Response;
import rds.stream.Sample;
import rds.stream.XmlCursor;
import rds.value.Column;

/** Writes a request task for a URL, from a sample of what it serves. */
public final class Proposal {
  private final String url;
  private final StringBuilder xml = new StringBuilder();

  private Proposal(String url) {
    this.url = url;
  }

  /** The task's XML, with what is left to check in comments. */
  public static String of(Client client, String url) {
    Proposal proposal = new Proposal(url.strip());
    // A site that is asked to describe its task sends no rows, and runs no RunSQL.
    Map<String, String> describe = Map.of(Description.HEADER, "1");
    try (Download download =
        client.get(client.resolve(Pages.url(proposal.url, 1)), describe, new Progress())) {
      return Wire.read(download, false, proposal::task);
    }
  }

  private String task(XmlCursor in) throws XMLStreamException {
    if (Response.isAt(in, Description.ROOT)) {
      String task = requireNonNull(in.attribute("task"));
      Description.read(in).datasets().forEach(dataset -> siteStep(task, dataset));
    } else if (!in.name().equalsIgnoreCase("html")) {
      foreignStep(new Shape(Sample.read(in.xml())));
    }
    if (xml.isEmpty()) {
      throw Failure.failed("Found no rows at this URL. Check that it serves XML, not a web page.");
    }
    return "<Task>\n" + xml + "</Task>\n";
  }

  private void siteStep(String task, Dataset dataset) {
    String key =
        dataset.columns().stream().map(Column::name).min(Guess.LIKELY_KEY_FIRST).orElse("id");
    String table = dataset.alias().equalsIgnoreCase("row") ? task : dataset.alias();
    step(
        "The Key is guessed from its name. Check that it identifies a row.",
        table,
        key,
        dataset.alias(),
        List.of());
  }

  private void foreignStep(Shape shape) {
    List<Map<String, String>> rows = shape.rows();
    List<Guess> columns = Guess.columns(rows);
    if (columns.isEmpty()) {
      return;
    }
    List<String> lines = new ArrayList<>();
    shape
        .nextPage()
        .filter(path -> !rds.feed.PageWalk.counts(url))
        .ifPresent(path -> lines.add(element("NextPage", path)));
    for (Guess column : columns) {
      String alias = column.alias().equals(column.name()) ? "" : element("Alias", column.alias());
      lines.add(
          "<Field>"
              + element("Name", column.name())
              + alias
              + element("Type", column.type().label())
              + "</Field>");
    }
    Optional<List<Guess>> key = Guess.key(columns);
    List<String> sparse =
        key.stream()
            .flatMap(List::stream)
            .filter(column -> column.gaps() > 0)
            .map(Guess::alias)
            .toList();
    if (!sparse.isEmpty()) {
      xml.append(
          "  <!-- A few rows lack part of the Key. The brackets in RowAlias leave them out. -->\n");
    }
    step(
        key.isPresent()
            ? "From a sample of %d rows. Check that the Key will always identify a row."
                .formatted(rows.size())
            : "No columns tell the %d sampled rows apart. Choose the Key yourself."
                .formatted(rows.size()),
        shape.rowName(),
        key.orElse(columns.subList(0, 1)).stream().map(Guess::name).collect(joining(", ")),
        shape.rowAlias() + sparse.stream().map(alias -> "[" + alias + "]").collect(joining()),
        lines);
  }

  private void step(String comment, String table, String key, String rowAlias, List<String> more) {
    Stream<String> head =
        Stream.of(
            element("URL", url),
            element("Name", Guess.identifier(table).toLowerCase(Locale.ROOT)),
            element("Key", key),
            element("RowAlias", rowAlias),
            element("CreateTable", "true"));
    xml.append("  <!-- ").append(comment).append(" -->\n  <SyncTable>\n");
    Stream.concat(head, more.stream())
        .forEach(line -> xml.append("    ").append(line).append('\n'));
    xml.append("  </SyncTable>\n");
  }
}
