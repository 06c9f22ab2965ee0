package rds.engine.standard;

import rds.database.Catalog;
import rds.database.JdbcSession;

/** JDBC's metadata, without the system schemas that some databases have. */
class StandardCatalog extends Catalog {
  StandardCatalog(JdbcSession session) {
    super(session);
  }

  /** Some imitate PostgreSQL's catalog. */
  @Override
  protected boolean isSystemSchema(String schema) {
    return schema.matches("(?i)pg_.*") || super.isSystemSchema(schema);
  }
}
