package rds.engine.mysql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import rds.database.Batch;
import rds.database.RowTransfer;
import rds.database.RowsRefused;
import rds.database.schema.TableColumn;

/** Multi-row inserts. LOAD DATA is a little faster, but cuts and clamps values with a warning. */
final class MySqlInserts extends RowTransfer {
  private final MySqlTypes types;

  MySqlInserts(MySqlTypes types) {
    super(types, 4000);
    this.types = types;
  }

  @Override
  public void load(Connection connection, Batch batch) throws SQLException {
    if (batch.bytes() + 1024 > types.maxPacket()) {
      // The server would answer by closing the connection.
      throw new RowsRefused(
          "it is larger than the server's max_allowed_packet, %,d bytes; raise that setting"
              .formatted(types.maxPacket()));
    }
    super.load(connection, batch);
  }

  @Override
  public String into(String table, List<TableColumn> columns) {
    return "INSERT INTO " + table + list(columns);
  }
}
