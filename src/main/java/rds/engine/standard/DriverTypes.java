package rds.engine.standard;

import static java.util.Objects.requireNonNullElse;

import java.sql.ResultSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import rds.database.JdbcSession;

/** The types that a driver says its database has. */
final class DriverTypes {
  /**
   * @param precision the greatest size; {@link Integer#MAX_VALUE} if the driver names none
   * @param takesSize whether a size or a scale may follow the name
   */
  record DriverType(String name, int precision, int maxScale, boolean takesSize) {
    /** A driver marks the place of the size with empty parentheses, unless that is the end. */
    String sized(String size) {
      String written = "(" + size + ")";
      return !takesSize ? name : name.contains("()") ? name.replace("()", written) : name + written;
    }
  }

  private final JdbcSession session;
  private final Map<Integer, DriverType> byCode = new HashMap<>();

  DriverTypes(JdbcSession session) {
    this.session = session;
  }

  /** The nearest type for the first of these {@link java.sql.Types} that has any. */
  Optional<DriverType> first(int... codes) {
    if (byCode.isEmpty()) {
      session.run(
          c -> {
            try (ResultSet r = c.getMetaData().getTypeInfo()) {
              while (r.next()) {
                String name = r.getString("TYPE_NAME");
                int code = r.getInt("DATA_TYPE");
                long precision = r.getLong("PRECISION");
                boolean takesSize = !requireNonNullElse(r.getString("CREATE_PARAMS"), "").isBlank();
                boolean limited = precision > 0 && precision < Integer.MAX_VALUE;
                byCode.merge(
                    code,
                    new DriverType(
                        name,
                        limited ? (int) precision : Integer.MAX_VALUE,
                        r.getInt("MAXIMUM_SCALE"),
                        takesSize),
                    (first, next) -> next.name().equals("VARCHAR") ? next : first);
              }
            }
          });
    }
    return IntStream.of(codes).filter(byCode::containsKey).mapToObj(byCode::get).findFirst();
  }
}
