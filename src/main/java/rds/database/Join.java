package rds.database;

import java.util.List;

/**
 * A table's rows paired with those of a work table.
 *
 * @param work the work table's name, which statements shorten to {@link #WORK}
 * @param key the table's columns that the work table's first ones must equal, qualified
 * @param indexed whether the table can look its rows up; the work table always can
 */
public record Join(String table, String work, List<String> key, String condition, boolean indexed) {
  public static final String WORK = "rds_w";

  public Join and(String more) {
    return new Join(table, work, key, condition + " AND " + more, indexed);
  }

  /** Both tables and the condition, as they follow FROM in standard SQL. */
  public String from() {
    return table + ", " + workWhere();
  }

  /** The work table and the condition, as they follow FROM when the table is named elsewhere. */
  public String workWhere() {
    return work + " " + WORK + " WHERE " + condition;
  }
}
