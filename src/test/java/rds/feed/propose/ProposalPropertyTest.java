package rds.feed.propose;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rds.merge.outcome.Outcome;
import rds.task.PullStep;
import rds.testing.Engine;
import rds.testing.Link;

/** Whatever a feed's shape, each value is in the proposed tables or is listed as left out. */
class ProposalPropertyTest {
  private static final List<String> NAMES =
      List.of(
          "id",
          "name",
          "item",
          "items",
          "row",
          "code",
          "link",
          "field",
          "price",
          "order",
          "data",
          "n:id",
          "n:part",
          "entry",
          "unit_x0020_price",
          "position",
          "größe",
          "a.b-c");

  /** What all the elements at one path have in common. */
  private record Shape(
      String name,
      int most,
      double chance,
      boolean text,
      List<String> attributes,
      List<Shape> children) {}

  /** A value, and the path of its element. */
  private record Written(String path, String attribute, String value) {}

  private final List<Written> written = new ArrayList<>();
  private final StringBuilder xml = new StringBuilder();
  private Random random = new Random(0);

  @ParameterizedTest
  @CsvSource({"SQLITE, 0, 120", "POSTGRES, 1000, 8", "MARIADB, 2000, 8"})
  void everyValueIsStoredOrListed(Engine engine, int firstSeed, int feeds) {
    int stored = 0;
    int all = 0;
    try (Link link = new Link(engine)) {
      for (int n = 0; n < Integer.getInteger("feeds", feeds); n++) {
        random = new Random(firstSeed + n);
        written.clear();
        xml.setLength(0);
        Shape rows = new Shape("thing", 5, 1, false, pick(2), shapes(2));
        List<Shape> inRoot = Stream.concat(shapes(3).stream(), Stream.of(rows)).toList();
        write(new Shape("root", 1, 1, false, pick(1), inRoot), "");
        if (!written.isEmpty()) {
          stored += check(link, "seed " + (firstSeed + n));
          all += written.size();
        }
      }
    }
    assertThat(stored).as("listing values must be the exception").isGreaterThan(all * 8 / 10);
  }

  /** Gives how many values were stored. */
  private int check(Link link, String seed) {
    Proposals proposals = new Proposals(link);
    Proposal proposal = proposals.of(xml.toString());
    // Where it asks, take the key that it suggests.
    String task =
        proposal.xml().replaceAll("write \"([^\"]*)\".*\\s*<Key></Key>", "--><Key>$1</Key>");
    String story = seed + "\n" + xml + "\n" + task;
    assertThat(task).as(story).doesNotContain("<Key></Key>");
    assertThat(proposals.run(task).warnings()).as(story).isEmpty();
    assertThat(proposals.run(task).steps()).as(story).map(Outcome::changed).containsOnly(0L);

    Map<String, Integer> cells = new HashMap<>();
    for (PullStep step : Proposals.steps(task)) {
      String table =
          (link.target.engine() == Engine.MARIADB ? "`%s`" : "\"%s\"").formatted(step.name());
      for (String row : link.target.rows("SELECT * FROM " + table)) {
        // MariaDB shows a whole number in a decimal column with all its places.
        Stream.of(row.replaceAll("\\.0{30}", "").split("[|<>\"\\s]+"))
            .forEach(cell -> cells.merge(cell, 1, Integer::sum));
      }
      link.target.sql("DROP TABLE " + table);
    }
    int stored = 0;
    for (Written value : written) {
      if (cells.merge(value.value(), -1, Integer::sum) >= 0) {
        stored++;
      } else {
        cells.merge(value.value(), 1, Integer::sum);
        assertThat(written.stream().filter(other -> other.value().equals(value.value())))
            .as("%s in %s", value, story)
            .anyMatch(other -> proposal.leftOut().stream().anyMatch(path -> covers(path, other)));
      }
    }
    return stored;
  }

  private static boolean covers(String listed, Written value) {
    String path = listed.replaceAll("\\[[^]]*]|, the .*", "").replace("m:", "n:");
    String own =
        value.path() + (value.attribute().isEmpty() ? "/text()" : "/@" + value.attribute());
    return (own + "/").startsWith(path + "/");
  }

  private List<String> pick(int most) {
    return Stream.generate(() -> NAMES.get(random.nextInt(NAMES.size())))
        .limit(random.nextInt(most + 1))
        .distinct()
        .toList();
  }

  private List<Shape> shapes(int depth) {
    List<Shape> shapes = new ArrayList<>();
    for (String name : depth == 0 ? List.<String>of() : pick(4)) {
      List<Shape> children = random.nextBoolean() ? shapes(depth - 1) : List.of();
      shapes.add(
          new Shape(
              name,
              random.nextInt(3) == 0 ? 3 : 1,
              random.nextBoolean() ? 1 : 0.6,
              random.nextInt(10) < (children.isEmpty() ? 9 : 1),
              random.nextInt(3) == 0 ? pick(2) : List.of(),
              children));
    }
    return shapes;
  }

  private void write(Shape shape, String above) {
    String path = above + "/" + shape.name();
    String tag = spell(shape.name());
    xml.append('<').append(tag).append(above.isEmpty() ? " xmlns:n='urn:n' xmlns:m='urn:n'" : "");
    for (String attribute : shape.attributes()) {
      // A field's name becomes a column's, so it is no value.
      if (random.nextInt(10) > 0) {
        boolean label = shape.name().equals("field") && attribute.equals("name");
        String value = label ? "c" + random.nextInt(3) : value(path, attribute);
        xml.append(" %s='%s'".formatted(spell(attribute), value));
      }
    }
    xml.append('>');
    if (shape.text() && random.nextInt(10) > 0) {
      xml.append(
          (random.nextInt(5) == 0 ? "\n <![CDATA[%s]]>\n" : "%s").formatted(value(path, "")));
    }
    for (Shape child : shape.children()) {
      int count = random.nextDouble() < child.chance() ? 1 + random.nextInt(child.most()) : 0;
      for (int i = 0; i < count; i++) {
        write(child, path);
      }
    }
    xml.append("</").append(tag).append('>');
  }

  private String spell(String name) {
    return random.nextBoolean() ? name : name.replace("n:", "m:");
  }

  /** A path mostly keeps to one sort of value. Some sorts repeat, so that keys are hard to find. */
  private String value(String path, String attribute) {
    int serial = 1000 + written.size();
    int sort =
        random.nextInt(12) == 0
            ? random.nextInt(6)
            : Math.floorMod((path + attribute).hashCode(), 6);
    String value =
        switch (sort) {
          case 0 -> Integer.toString(serial);
          case 1 -> "0" + serial;
          case 2 -> "same" + path.length() + "_" + random.nextInt(2);
          case 3 -> (1000 + serial) + "-01-02";
          case 4 -> "é😀" + serial;
          default -> "text" + serial;
        };
    written.add(new Written(path, attribute, value));
    return value;
  }
}
