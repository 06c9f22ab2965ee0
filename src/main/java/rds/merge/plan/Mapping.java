package rds.merge.plan;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Failure;
import rds.Names;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.plan.MappedColumn.Role;
import rds.protocol.Dataset;
import rds.protocol.XmlNames;
import rds.source.TableLookup;
import rds.task.Content;
import rds.task.Contents;
import rds.task.Field;
import rds.task.OwnIds;
import rds.task.PullStep;
import rds.task.RequestTask;
import rds.task.Value;
import rds.value.BadValue;
import rds.value.Column;
import rds.value.Converter;
import rds.value.FieldType;
import rds.value.Literals;
import rds.value.Notation;
import rds.value.ValueType;
import rds.value.ValueType.Kind;

/** Ties a step's fields to the stream's columns on one side and the table's on the other. */
public final class Mapping {
  private static final ValueType UNTYPED = ValueType.of(Kind.ANY);

  private final PullStep step;
  private final List<RequestTask.Step> task;
  private final Contents contents;
  private final Content content;

  /** Null for a foreign feed. */
  private final @Nullable Dataset dataset;

  public Mapping(PullStep step, Contents contents, @Nullable Dataset dataset) {
    this(step, contents, dataset, List.of());
  }

  /**
   * @param task all steps of the step's task
   */
  public Mapping(
      PullStep step, Contents contents, @Nullable Dataset dataset, List<RequestTask.Step> task) {
    this.step = step;
    this.contents = contents;
    this.content = content(step, contents);
    this.dataset = dataset;
    this.task = task;
  }

  private static Content content(PullStep step, Contents contents) {
    return step.content()
        ? contents.resolve(step.name())
        : new Content(step.name(), step.name(), List.of());
  }

  public String tableName() {
    return content.table();
  }

  /** The stream's columns that a target reads, in the order of its sink. */
  public static List<String> aliases(MergeTarget target) {
    return target.fields().stream()
        .map(MappedColumn::alias)
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  /** The names of all columns that the source says it sends. */
  public List<String> sent() {
    return dataset == null ? List.of() : dataset.columns().stream().map(Column::name).toList();
  }

  /** The stream's columns that the step may read, whatever its table turns out to hold. */
  public List<String> possibleAliases() {
    return fields(null).stream()
        .flatMap(field -> source(field).stream())
        .map(Column::name)
        .toList();
  }

  /** The columns that {@code CreateTable} wants, those of the key first. */
  public List<Column> wantedColumns() {
    if (dataset == null && step.fields().isEmpty()) {
      throw step.place()
          .wrong(
              "<CreateTable> needs <Field>s here, because this feed does not say what its columns are.")
          .curedBy(
              Cure.Action.PROPOSE_TASK.of(
                  step.feed().url(), "To have them proposed, run: rds task propose URL"));
    }
    return fields(null).stream()
        .map(field -> new Column(field.name(), incomingType(field)))
        .toList();
  }

  /** Maps the step onto its table, leaving out the columns named in {@code pending}. */
  public MergeTarget target(Session session, Table table, Set<String> pending) {
    List<MappedColumn> mapped = new ArrayList<>();
    for (Field field : fields(table)) {
      if (pending.contains(field.name())) {
        continue;
      }
      TableColumn column = table.column(field.name()).orElseThrow(() -> noColumn(table, field));
      if (MappedColumn.anyFills(column.name(), mapped)) {
        throw field
            .place()
            .wrong("Two fields fill the column \"%s\". Remove one.".formatted(column.name()));
      }
      if (column.fill() != TableColumn.Fill.COMPUTED) {
        mapped.add(map(field, column, session));
      } else if (mapped.size() < step.key().size()) {
        throw step.place()
            .wrong(
                step.place().isCommand()
                    ? "The target computes %s.%s, which is the source's key. Leave the table out with --exclude."
                        .formatted(table.label(), column.name())
                    : "The column \"%s\" is computed, so it cannot be in <Key>."
                        .formatted(column.name()));
      }
    }
    if (step.content()) {
      ContentColumns.add(table, mapped);
    }
    MergeTarget target =
        new MergeTarget(
            table,
            mapped,
            step.key().size(),
            criteria(session, table),
            step.deleteMissing(),
            step.skipBadRows(),
            matchOn(table, mapped),
            new MergeTarget.Rules(
                step.triggersOff(),
                step.lastWins(),
                !step.ownIds().equals(OwnIds.NONE),
                step.feed().wholeDatabase(),
                step.place().isCommand()));
    if (aliases(target).isEmpty()) {
      throw step.place().wrong("The source has none of this step's fields. Check each <Alias>.");
    }
    return target;
  }

  /**
   * A table also shows the rows of tables that inherit from it. Those with a step of their own are
   * left to it.
   */
  private @Nullable String criteria(Session session, Table table) {
    if (table.descendants().isEmpty()) {
      return step.criteria();
    }
    List<Table> others =
        task.stream()
            .filter(PullStep.class::isInstance)
            .flatMap(other -> session.table(content((PullStep) other, contents).table()).stream())
            .toList();
    return session
        .catalog()
        .ownRows(table, others)
        .map(own -> step.criteria() == null ? own : own + " AND (" + step.criteria() + "\n)")
        .orElse(step.criteria());
  }

  private List<Integer> matchOn(Table table, List<MappedColumn> mapped) {
    List<Integer> fields = new ArrayList<>();
    for (String name : step.ownIds().matchOn()) {
      List<MappedColumn> others = mapped.subList(step.key().size(), mapped.size());
      String wrong = "\"%s\" in <MatchOn> must be a column that the step fills, outside its <Key>.";
      MappedColumn field =
          Names.find(name, others, each -> each.column().name())
              .filter(each -> each.role() == Role.SYNCED)
              .orElseThrow(() -> step.place().wrong(wrong.formatted(name)));
      fields.add(mapped.indexOf(field));
    }
    List<MappedColumn> key = mapped.subList(0, step.key().size());
    if (!fields.isEmpty()
        && (table.primaryKey().isEmpty()
            || table.primaryKey().stream()
                .anyMatch(column -> MappedColumn.anyFills(column, key)))) {
      throw step.place()
          .wrong(
              "<MatchOn> needs %s to have ids of its own: a primary key, beside the <Key> that holds the source's."
                  .formatted(table.name()));
    }
    return fields;
  }

  /** The key's fields, then the others. With none listed, those that both sides have. */
  private List<Field> fields(@Nullable Table table) {
    List<Field> rest = new ArrayList<>(step.fields().isEmpty() ? implied(table) : step.fields());
    List<Field> fields = new ArrayList<>();
    for (String name : step.key()) {
      Field field =
          Names.find(name, rest, Field::name).orElse(Field.named(name, step.place().of("Key")));
      rest.remove(field);
      fields.add(field);
    }
    if (step.fields().isEmpty() && table != null && !step.key().isEmpty()) {
      rest.removeIf(
          field -> table.primaryKey().contains(table.column(field.name()).orElseThrow().name()));
    }
    rest.removeIf(field -> step.excludes(field.name()));
    fields.addAll(rest);
    return fields;
  }

  private List<Field> implied(@Nullable Table table) {
    Stream<Field> all =
        dataset != null
            ? dataset.columns().stream().map(column -> Field.named(column.name(), step.place()))
            : requireNonNull(table).columns().stream().map(column -> escaped(column.name()));
    return all.filter(field -> table == null || table.column(field.name()).isPresent())
        .filter(
            field ->
                content.fields().isEmpty()
                    || Names.find(field.name(), content.fields(), Field::name).isPresent())
        .toList();
  }

  private Field escaped(String column) {
    return new Field(column, XmlNames.escape(column), null, null, null, List.of(), step.place());
  }

  /** The stream's column for a field; empty if the feed is foreign, or {@code Value} stands in. */
  private Optional<Column> source(Field field) {
    if (dataset == null || field.alias().equals(Field.NO_ALIAS)) {
      return Optional.empty();
    }
    Optional<Column> column = dataset.column(field.alias());
    if (column.isEmpty() && field.value() == null) {
      throw Failure.failed(
          "%s: The source does not send \"%s\".%s %s"
              .formatted(
                  field.place(),
                  field.alias(),
                  Names.hint(field.alias(), sent()),
                  step.fields().isEmpty() && content.fields().isEmpty()
                      ? "Name a column that it sends in <Key>."
                      : "Set the field's <Alias>, give it a <Value>, or remove it."));
    }
    return column;
  }

  private ValueType sourceType(Field field) {
    return source(field).map(Column::type).orElse(UNTYPED);
  }

  private ValueType incomingType(Field field) {
    return sourceType(field).as(TableLookup.typeOf(field, content));
  }

  private MappedColumn map(Field field, TableColumn described, Session session) {
    // A SQLite column with no type takes whatever comes.
    boolean untyped =
        described.declared().isEmpty() || described.declared().equalsIgnoreCase("ANY");
    ValueType sent = sourceType(field);
    boolean asSent =
        sent.isLiteral()
            && step.feed().wholeDatabase()
            && field.isPlain()
            && session.dialect().hasLiterals();
    if (asSent
        && takesLiterals(described)
        && (untyped || described.type().literal().equals(sent))) {
      return new MappedColumn(
          described.typed(Literals.TYPE),
          source(field).orElseThrow().name(),
          new Converter(sent, null, Literals.TYPE),
          null,
          Role.SYNCED);
    }
    UnaryOperator<ValueType> holding =
        given -> untyped ? ValueType.of(given.kind()) : described.type();
    ResolvedLookup lookup =
        field.lookup() == null ? null : ResolvedLookup.of(field.lookup(), session, holding);
    TableColumn column =
        described.typed(lookup == null ? holding.apply(incomingType(field)) : lookup.stored());
    ValueType type = lookup == null ? column.type() : lookup.match().type();
    FieldType declared = TableLookup.typeOf(field, content);
    String alias =
        dataset == null && !field.alias().equals(Field.NO_ALIAS)
            ? field.alias()
            : source(field).map(Column::name).orElse(null);
    Supplier<Value> fallback = null;
    if (field.value() != null) {
      String text = field.value().text();
      try {
        Value stored =
            new Value(text == null ? null : new Converter(UNTYPED, declared, type).convert(text));
        fallback = () -> stored;
      } catch (BadValue e) {
        throw field
            .place()
            .wrong("The <Value> for \"%s\" %s.".formatted(column.name(), e.getMessage()));
      }
    }
    Converter converter =
        new Converter(sent, declared, type, Notation.of(field.format(), field.nullIf()));
    return new MappedColumn(
        column,
        alias,
        asSent && untyped ? converter.keepingClass() : converter,
        fallback,
        Role.SYNCED,
        lookup);
  }

  /**
   * A counter holds only integers. Edits that go back, and the keys of an {@code Only}, are plain
   * values, which must match those that come.
   */
  private boolean takesLiterals(TableColumn column) {
    return column.fill() != TableColumn.Fill.IDENTITY
        && step.ownIds().equals(OwnIds.NONE)
        && step.only() == null;
  }

  private static Failure noColumn(Table table, Field field) {
    List<String> names = table.columns().stream().map(TableColumn::name).toList();
    return field
        .place()
        .wrong(
            "The table %s has no column \"%s\".%s <CreateTable>true</CreateTable> would add it."
                .formatted(table.name(), field.name(), Names.hint(field.name(), names)));
  }
}
