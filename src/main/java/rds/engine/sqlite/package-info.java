/** All that SQLite does differently. */
@NullMarked
package rds.engine.sqlite;

import org.jspecify.annotations.NullMarked;
