/** Writes and reads XML rows. No SQL, no HTTP. */
@NullMarked
package rds.protocol;

import org.jspecify.annotations.NullMarked;
