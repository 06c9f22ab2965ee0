/** All that PostgreSQL does differently. */
@NullMarked
package rds.engine.postgres;

import org.jspecify.annotations.NullMarked;
