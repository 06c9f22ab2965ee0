/** Learns changes from a date or counter column. */
@NullMarked
package rds.capture.column;

import org.jspecify.annotations.NullMarked;
