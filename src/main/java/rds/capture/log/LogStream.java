package rds.capture.log;

import java.io.IOException;
import java.sql.SQLException;

/** A connection on which a server sends its log. The server keeps nothing for one that is gone. */
public interface LogStream extends AutoCloseable {
  /** Hands what comes to the sink, until the connection ends. */
  void read() throws SQLException, IOException;

  /** The bytes of its log that the server keeps for this reader. Another thread asks. */
  long retained();

  /** Any thread may call this, and more than once. */
  @Override
  void close();
}
