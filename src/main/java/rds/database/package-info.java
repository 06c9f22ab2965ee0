/** Sessions on a database, and what each engine must supply for them. */
@NullMarked
package rds.database;

import org.jspecify.annotations.NullMarked;
