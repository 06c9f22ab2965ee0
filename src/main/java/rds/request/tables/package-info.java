/** Creates and widens a run's tables, and notices columns that their source no longer sends. */
@NullMarked
package rds.request.tables;

import org.jspecify.annotations.NullMarked;
