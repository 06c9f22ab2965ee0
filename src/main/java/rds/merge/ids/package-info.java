/** Keeps a copy's own ids in line with its source's. */
@NullMarked
package rds.merge.ids;

import org.jspecify.annotations.NullMarked;
