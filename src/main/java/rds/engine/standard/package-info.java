/** The fallback for databases with no package of their own: standard SQL and plain JDBC. */
@NullMarked
package rds.engine.standard;

import org.jspecify.annotations.NullMarked;
