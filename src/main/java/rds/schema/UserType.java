package rds.schema;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rds.schema.expression.Expression;

/** A type that the database's owner has defined. */
public sealed interface UserType {
  ObjectName name();

  /** How columns and casts spell it. */
  String declared();

  record Enumeration(ObjectName name, String declared, List<String> labels) implements UserType {}

  /** Another type with constraints, whose checks have the one column {@link #VALUE}. */
  record Domain(
      ObjectName name,
      String declared,
      String base,
      @Nullable String collation,
      boolean nullable,
      @Nullable Expression defaultValue,
      List<TableDefinition.Check> checks)
      implements UserType {
    public static final String VALUE = "VALUE";
  }

  /** The type of an array's elements, or else the type itself. */
  static String element(String declared) {
    return declared.endsWith("[]") ? declared.substring(0, declared.length() - 2) : declared;
  }
}
