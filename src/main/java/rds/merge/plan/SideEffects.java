package rds.merge.plan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rds.Failure;
import rds.database.Session;
import rds.database.schema.ForeignKey;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.database.schema.Trigger;
import rds.database.schema.Trigger.Event;

/**
 * What a write to one table may set off: triggers, its own and those at the end of a cascade, and
 * their writes to other rows. It errs towards too much, which costs only a check.
 */
public final class SideEffects {
  /** A statement that writes, up to where its tables have all been named. */
  private static final Pattern WRITE =
      Pattern.compile(
          "(?i)\\b(?:INSERT|UPDATE|DELETE|REPLACE|MERGE|TRUNCATE)\\b[^;]*?(?=\\b(?:SET|WHERE|VALUES|THEN)\\b|;|$)");

  /** An insert names its table before any of these. */
  private static final Pattern INSERTED =
      Pattern.compile("(?is)^(INSERT|REPLACE)\\b(.*?)(\\(|\\bSELECT\\b).*");

  /** An update's tables, and its assignments. */
  private static final Pattern UPDATE = Pattern.compile("(?i)\\bUPDATE\\b([^;]*?)\\bSET\\b([^;]*)");

  /**
   * What some triggers, and those that they fire in turn, may do.
   *
   * @param statements the parts of their statements that name the tables written
   * @param bodies all their text
   */
  private record Reach(String statements, String bodies) {}

  private final Session session;
  private final Table table;
  private final Map<Event, List<Trigger>> fired = new EnumMap<>(Event.class);

  /** Empty where any table may be written. */
  private final Map<Event, Optional<Reach>> reached = new EnumMap<>(Event.class);

  public SideEffects(Session session, Table table) {
    this.session = session;
    this.table = table;
  }

  /** The triggers that the write itself fires. */
  public List<Trigger> triggers(Event event) {
    return fired.computeIfAbsent(
        event,
        any -> {
          List<Trigger> triggers = new ArrayList<>(session.schema(table).triggersOn(event));
          if (event == Event.DELETE && session.enforcement().cascadesFireTriggers()) {
            children(table)
                .forEach(
                    child ->
                        triggers.addAll(
                            session.schema(child).triggers().stream()
                                .filter(trigger -> !trigger.events().equals(Set.of(Event.INSERT)))
                                .toList()));
          }
          return triggers;
        });
  }

  /**
   * Fails unless the triggers of inserts and updates, and of any deletions, can be switched off.
   */
  public void requireSwitchable(boolean deleting) {
    List<Trigger> triggers =
        Stream.of(Event.values())
            .filter(event -> event != Event.DELETE || deleting)
            .flatMap(event -> triggers(event).stream())
            .distinct()
            .toList();
    Optional<String> obstacle = session.enforcement().obstacle(triggers);
    if (obstacle.isPresent()) {
      String names = triggers.stream().map(Trigger::label).collect(Collectors.joining(" and "));
      throw Failure.failed(
          "<Triggers>Off</Triggers> cannot keep %s from firing on %s: %s. Nothing was changed."
              .formatted(names, table.name(), obstacle.get()));
    }
  }

  /**
   * Whether the write's triggers may write rows of this table, other than the row they fire for.
   */
  public boolean mayWrite(Event event, Table other) {
    return reach(event).map(reach -> SqlText.names(reach.statements(), other.name())).orElse(true);
  }

  /**
   * The other tables that the write's triggers are known to update, each with the columns that they
   * set. A table to which this one's triggers also add rows, or from which they take some, is left
   * out.
   */
  public Map<Table, List<TableColumn>> updates(Event event) {
    List<MatchResult> updates =
        UPDATE.matcher(reach(event).map(Reach::bodies).orElse("")).results().toList();
    if (updates.isEmpty()) {
      return Map.of();
    }
    String otherWrites =
        Stream.of(Event.values())
            .flatMap(any -> reach(any).stream())
            .map(reach -> writes(UPDATE.matcher(reach.bodies()).replaceAll("")))
            .collect(Collectors.joining());
    Map<Table, List<TableColumn>> found = new LinkedHashMap<>();
    for (String name : session.tables()) {
      String set =
          updates.stream()
              .filter(update -> SqlText.names(update.group(1), name))
              .map(update -> "," + update.group(2))
              .collect(Collectors.joining());
      if (!set.isEmpty() && !SqlText.names(otherWrites, name)) {
        describable(name)
            .filter(other -> !other.sql().equals(table.sql()))
            .ifPresent(other -> found.put(other, assigned(other, set)));
      }
    }
    return found;
  }

  private static List<TableColumn> assigned(Table table, String assignments) {
    String form = "(?iu),\\s*(\\S+\\.)?\\W?%s\\W?\\s*=";
    return table.columns().stream()
        .filter(
            column ->
                Pattern.compile(form.formatted(Pattern.quote(column.name())))
                    .matcher(assignments)
                    .find())
        .toList();
  }

  private Optional<Reach> reach(Event event) {
    return reached.computeIfAbsent(event, any -> follow(triggers(event)));
  }

  private Optional<Reach> follow(List<Trigger> first) {
    StringBuilder statements = new StringBuilder();
    StringBuilder bodies = new StringBuilder();
    Set<String> seen = new HashSet<>();
    for (Deque<Trigger> left = new ArrayDeque<>(first); !left.isEmpty(); ) {
      String body = left.remove().body();
      if (body == null) {
        return Optional.empty();
      }
      String writes = writes(body);
      statements.append(writes);
      bodies.append(body).append(';');
      for (String name : writes.isEmpty() ? List.<String>of() : session.tables()) {
        if (SqlText.names(writes, name) && seen.add(name)) {
          Table written = describable(name).orElse(null);
          if (written == null || session.schema(written).filtered()) {
            // Neither a view nor a forbidden table says what lies behind it.
            return Optional.empty();
          }
          left.addAll(session.schema(written).triggers());
          for (Table child : children(written)) {
            statements.append(child.name()).append(';');
            left.addAll(seen.add(child.name()) ? session.schema(child).triggers() : List.of());
          }
        }
      }
    }
    return Optional.of(new Reach(statements.toString(), bodies.toString()));
  }

  private static String writes(String body) {
    return WRITE
        .matcher(body)
        .results()
        .map(MatchResult::group)
        .map(statement -> INSERTED.matcher(statement).replaceFirst("$2") + ";")
        .collect(Collectors.joining());
  }

  /** The tables that a change to this one can cascade to, however far. */
  private List<Table> children(Table parent) {
    List<Table> found = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (int i = -1; i < found.size(); i++) {
      for (ForeignKey key : session.referrers(i < 0 ? parent : found.get(i))) {
        if (key.cascades() && seen.add(key.child().sql())) {
          describable(key.child().table()).ifPresent(found::add);
        }
      }
    }
    return found;
  }

  /** Triggers and cascades may write a table that the login may not read, such as an audit log. */
  private Optional<Table> describable(String name) {
    return session.ifAllowed(() -> session.table(name)) ? session.table(name) : Optional.empty();
  }
}
