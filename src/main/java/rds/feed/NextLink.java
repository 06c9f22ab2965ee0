package rds.feed;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.protocol.RowSink;
import rds.task.NodePath;
import rds.value.Row;

/** Finds a paged feed's link to its next page. */
final class NextLink implements RowSink {
  private final String written;
  private final NodePath path;
  private final FieldPath onRoot;
  private final Set<String> links = new LinkedHashSet<>();

  NextLink(NameTable symbols, String written) {
    this.written = written;
    this.path = NodePath.of(written);
    this.onRoot = new FieldPath(symbols, path, false);
  }

  /** Selects the link's element as if it were a row, and so at any depth. */
  Optional<RowMatcher> matcher(NameTable symbols) {
    return path.steps().isEmpty()
        ? Optional.empty()
        : Optional.of(new RowMatcher(symbols, path, this, FeedLayout.linkedBy(null)));
  }

  Optional<String> link(Element root) {
    Element attribute = onRoot.find(root);
    if (links.isEmpty() && attribute != null) {
      add(attribute.text);
    }
    return links.stream().findFirst();
  }

  @Override
  public String rowAlias() {
    return written;
  }

  @Override
  public List<String> aliases() {
    return List.of(path.attribute() == null ? "." : "@" + path.attribute());
  }

  @Override
  public void accept(Row row) {
    add(row.text(0));
  }

  @Override
  public void refuse(Row row, int field, String reason) {
    throw Failure.failed(
        "<NextPage> \"%s\" matches an element that holds others. Name the link's own element."
            .formatted(written));
  }

  private void add(@Nullable String link) {
    if (link != null && !link.isBlank() && links.add(link.strip()) && links.size() > 1) {
      throw Failure.failed(
          "<NextPage> \"%s\" matches several links. Narrow it, as in /feed/link[@rel='next']/@href."
              .formatted(written));
    }
  }
}
