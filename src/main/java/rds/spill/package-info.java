/** Temporary files for what would not fit the heap. */
@NullMarked
package rds.spill;

import org.jspecify.annotations.NullMarked;
