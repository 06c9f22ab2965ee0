/** Reads the definition of a whole database from its catalog. */
@NullMarked
package rds.schema.read;

import org.jspecify.annotations.NullMarked;
