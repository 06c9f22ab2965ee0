package rds.merge.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.source.TableLookup;
import rds.spill.ScratchSpace;
import rds.task.Lookup;
import rds.value.BadValue;
import rds.value.Converter;
import rds.value.Row;
import rds.value.ValueType;

/**
 * A field's {@code Lookup}, resolved against the database.
 *
 * @param stored the type of the column that the field fills
 */
public record ResolvedLookup(Table table, TableColumn match, TableColumn result, ValueType stored) {

  static ResolvedLookup of(Lookup lookup, Session session, UnaryOperator<ValueType> stored) {
    Table table = TableLookup.require(session, lookup.table(), lookup.place());
    if (lookup.result() == null && table.primaryKey().size() != 1) {
      throw lookup
          .place()
          .wrong(
              "%s has no primary key of one column. Name the local id in <Return>."
                  .formatted(table.name()));
    }
    String id = lookup.result() == null ? table.primaryKey().get(0) : lookup.result();
    TableColumn result = TableLookup.column(table, id, lookup.place()::wrong);
    TableColumn match = TableLookup.column(table, lookup.match(), lookup.place()::wrong);
    return new ResolvedLookup(table, match, result, stored.apply(result.type()));
  }

  /** From the source's ids to the local ones, as the table stands now. */
  public IdMap read(Session session, ScratchSpace scratch) {
    IdMap ids = new IdMap(match.type(), scratch);
    Converter converter = new Converter(result.type(), null, stored);
    Row local = new Row();
    SelectList list = new SelectList().add(table.sql(), List.of(match, result));
    list.scan(
        session,
        table.sql() + " WHERE " + match.sql() + " IS NOT NULL",
        row -> {
          try {
            local.clear();
            converter.convert(row, 1, local);
            if (local.hasValue(0)) {
              ids.put(row, 0, local, 0);
            }
          } catch (BadValue e) {
            // The field cannot refer to this row, so a reference to it is a bad row.
          }
        });
    return ids;
  }

  /** The rest of a message about a value, as in "is the id of no row in teams". */
  public String matching(String howMany) {
    return "is the %s of %s in %s".formatted(match.name(), howMany, table.name());
  }
}
