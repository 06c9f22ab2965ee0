package rds.engine.standard;

import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import rds.database.TypeMap;

/** Adds the codes that some drivers have of their own for types that JDBC has too. */
final class StandardTypes extends TypeMap {
  private static final int SQL_SERVER_DATETIMEOFFSET = -155;
  private static final int ORACLE_TIMESTAMPTZ = -101;
  private static final int ORACLE_TIMESTAMPLTZ = -102;
  private static final int ORACLE_BINARY_FLOAT = 100;
  private static final int ORACLE_BINARY_DOUBLE = 101;

  @Override
  protected int jdbcType(ResultSetMetaData meta, int column) throws SQLException {
    return switch (meta.getColumnType(column)) {
      case SQL_SERVER_DATETIMEOFFSET, ORACLE_TIMESTAMPTZ, ORACLE_TIMESTAMPLTZ ->
          Types.TIMESTAMP_WITH_TIMEZONE;
      case ORACLE_BINARY_FLOAT -> Types.REAL;
      case ORACLE_BINARY_DOUBLE -> Types.DOUBLE;
      default -> meta.getColumnType(column);
    };
  }
}
