package rds.engine.standard;

import rds.database.JdbcSession;

/** HSQLDB's driver lists no scale for its times, though it reports each column's rightly. */
final class HsqldbTypes extends StandardTypes {
  HsqldbTypes(JdbcSession session) {
    super(session);
  }

  @Override
  boolean hasScale(DriverTypes.DriverType time) {
    return true;
  }
}
