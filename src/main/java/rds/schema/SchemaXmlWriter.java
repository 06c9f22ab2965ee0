package rds.schema;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import rds.database.schema.ForeignKey.Timing;
import rds.protocol.Dataset;
import rds.protocol.XmlNames;
import rds.protocol.XmlOutput;
import rds.schema.ColumnDefinition.Default;
import rds.schema.ColumnDefinition.Generated;
import rds.schema.ColumnDefinition.Identity;
import rds.schema.ColumnDefinition.Sequence;
import rds.schema.TableDefinition.Partitioning;
import rds.schema.expression.Expression;
import rds.schema.expression.ExpressionWriter;

/** Writes a definition as XML. */
record SchemaXmlWriter(XmlOutput out) {
  void write(String element, DatabaseDefinition definition) {
    start(element).text("engine", definition.engine());
    definition.extensions().forEach(name -> start("Extension").text("name", name).end());
    definition.types().forEach(this::type);
    for (FreeSequence free : definition.sequences()) {
      start("Sequence").sequence(free.sequence());
      out.attribute("last", free.last()).end();
    }
    definition.tables().forEach(table -> start("Table").table(table).end());
    definition
        .leftOut()
        .forEach(it -> start("LeftOut").name(it.owner()).text("what", it.what()).end());
    end();
  }

  private void type(UserType type) {
    if (type instanceof UserType.Enumeration enumeration) {
      start("Enum").name(type.name()).text("declared", type.declared());
      enumeration.labels().forEach(label -> start("Label").text("name", label).end());
    } else if (type instanceof UserType.Domain domain) {
      start("Domain").name(type.name()).text("declared", type.declared());
      text("base", domain.base()).text("collation", domain.collation());
      flag("notNull", !domain.nullable()).expression("default", domain.defaultValue());
      domain.checks().forEach(this::check);
    }
    end();
  }

  private SchemaXmlWriter table(TableDefinition table) {
    name(table.name());
    table.options().forEach(option -> start("Option").text("name", option).end());
    table.columns().forEach(this::column);
    table.indexes().forEach(this::index);
    table.foreignKeys().forEach(this::foreignKey);
    table.checks().forEach(this::check);
    Partitioning partitioning = table.partitioning();
    if (partitioning != null) {
      start("Partitions").text("method", partitioning.method()).list("key", partitioning.key());
      for (Partitioning.Partition partition : partitioning.partitions()) {
        start("Partition").list("from", partition.from()).list("values", partition.values());
        table(partition.table()).end();
      }
      end();
    }
    return this;
  }

  private void column(ColumnDefinition column) {
    start("Column").text("name", column.name());
    Dataset.writeType(column.type(), out);
    text("declared", column.declared()).text("collation", column.collation());
    flag("notNull", !column.nullable());
    if (column.automatic() instanceof Default given) {
      start("Default").expression("value", given.value());
      expression("onUpdate", given.onUpdate()).end();
    } else if (column.automatic() instanceof Generated generated) {
      start("Generated").expression("value", generated.value());
      flag("stored", generated.stored()).end();
    } else if (column.automatic() instanceof Identity identity) {
      start("Identity").text("kind", word(identity.kind()));
      Sequence sequence = identity.sequence();
      if (sequence != null) {
        sequence(sequence);
      }
      end();
    }
    end();
  }

  private void sequence(Sequence sequence) {
    name(sequence.name()).text("declared", sequence.declared());
    out.attribute("start", sequence.start()).attribute("increment", sequence.increment());
    out.attribute("min", sequence.min()).attribute("max", sequence.max());
    flag("cycles", sequence.cycles());
  }

  private void index(IndexDefinition index) {
    start("Index").text("name", index.name()).text("kind", word(index.kind()));
    columns("include", index.included()).expression("where", index.where());
    text("method", index.method()).timing(index.timing()).flag("nullsEqual", index.nullsEqual());
    for (IndexDefinition.Part part : index.parts()) {
      start("Part").expression("value", part.value());
      flag("descending", part.descending()).flag("nullsMoved", part.nullsMoved());
      out.attribute("prefix", part.prefix() > 0 ? part.prefix() : null);
      text("collation", part.collation()).text("operatorClass", part.operatorClass()).end();
    }
    end();
  }

  private void foreignKey(ForeignKeyDefinition key) {
    start("ForeignKey").text("name", key.name()).columns("columns", key.columns());
    text("onDelete", word(key.onDelete())).text("onUpdate", word(key.onUpdate()));
    timing(key.timing()).flag("matchFull", key.matchFull()).flag("notValid", !key.validated());
    start("Parent").name(key.parent()).columns("columns", key.parentColumns()).end();
    end();
  }

  private void check(TableDefinition.Check check) {
    start("Check").text("name", check.name()).expression("value", check.condition());
    flag("notValid", !check.validated()).end();
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private SchemaXmlWriter timing(Timing timing) {
    return text("timing", timing == Timing.IMMEDIATE ? null : word(timing));
  }

  private SchemaXmlWriter name(ObjectName name) {
    return text("schema", name.schema()).text("name", name.name());
  }

  private SchemaXmlWriter columns(String attribute, List<String> names) {
    out.attribute(
        attribute,
        names.isEmpty() ? null : names.stream().map(XmlNames::escape).collect(joining(" ")));
    return this;
  }

  private SchemaXmlWriter expression(String attribute, @Nullable Expression expression) {
    return list(attribute, expression == null ? List.of() : List.of(expression));
  }

  private SchemaXmlWriter list(String attribute, List<Expression> list) {
    return text(
        attribute, list.isEmpty() ? null : ExpressionWriter.STANDARD.write(list).orElse("?"));
  }

  private SchemaXmlWriter flag(String attribute, boolean set) {
    return text(attribute, set ? "true" : null);
  }

  /** What XML cannot hold is escaped as in a name. */
  private SchemaXmlWriter text(String attribute, @Nullable String text) {
    out.attribute(
        attribute,
        text == null || !text.matches("(?s).*(_x|[\\p{Cntrl}\\uFFFE\\uFFFF]).*")
            ? text
            : XmlNames.escape(text));
    return this;
  }

  private SchemaXmlWriter start(String element) {
    out.start(element);
    return this;
  }

  private void end() {
    out.end();
  }
}
