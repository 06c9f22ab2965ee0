/** Brings a database's tables into line with a definition. */
@NullMarked
package rds.schema.write;

import org.jspecify.annotations.NullMarked;
