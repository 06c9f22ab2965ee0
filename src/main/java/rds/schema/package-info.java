/** What it takes to create a database's tables again, in one form for all engines. */
@NullMarked
package rds.schema;

import org.jspecify.annotations.NullMarked;
