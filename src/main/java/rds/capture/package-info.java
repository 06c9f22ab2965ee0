/**
 * Tells what has changed since a position: from a table's change log, or from a date or counter.
 */
@NullMarked
package rds.capture;

import org.jspecify.annotations.NullMarked;
