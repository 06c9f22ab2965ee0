package rds.protocol;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;

/**
 * A site's answer to a GET that carries {@link #HEADER}: what a task would send, without its rows.
 * Any other server ignores the header and sends its feed.
 *
 * @param compares whether the task takes part in comparisons
 * @param keys by alias, the keys that the task declares, if they were asked for
 */
public record TaskDescription(
    List<Dataset> datasets, boolean compares, Map<String, List<String>> keys) {
  public static final String HEADER = "RDS-Describe";
  public static final String ROOT = "Description";

  /** The header's value that asks for the keys too. */
  public static final String WITH_KEYS = "keys";

  public TaskDescription(List<Dataset> datasets, boolean compares) {
    this(datasets, compares, Map.of());
  }

  public void write(String task, XmlOutput out) {
    write(task, out, any -> {});
  }

  /** The same, with more before the datasets. */
  public void write(String task, XmlOutput out, Consumer<XmlOutput> first) {
    out.root(ROOT, task).attribute("compares", compares);
    StringJoiner written = new StringJoiner(" ");
    keys.forEach(
        (alias, key) ->
            written.add(
                Stream.concat(Stream.of(alias), key.stream())
                    .map(XmlNames::escape)
                    .collect(joining("/"))));
    out.attribute("keys", keys.isEmpty() ? null : written.toString());
    first.accept(out);
    for (Dataset dataset : datasets) {
      dataset.write(out);
      out.end();
    }
    ResponseDocument.end(out, 0, null);
  }

  public static TaskDescription read(XmlCursor in) throws XMLStreamException {
    boolean compares = "true".equals(in.attribute("compares"));
    Map<String, List<String>> keys = new HashMap<>();
    for (String written : requireNonNullElse(in.attribute("keys"), "").split(" ", -1)) {
      List<String> names = Stream.of(written.split("/", -1)).map(XmlNames::unescape).toList();
      if (names.size() > 1) {
        keys.put(names.get(0), names.subList(1, names.size()));
      }
    }
    return new TaskDescription(ResponseDocument.datasets(in, List.of()), compares, keys);
  }
}
