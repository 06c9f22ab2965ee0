/** Descriptions of tables, in one form for all engines. */
@NullMarked
package rds.database.schema;

import org.jspecify.annotations.NullMarked;
