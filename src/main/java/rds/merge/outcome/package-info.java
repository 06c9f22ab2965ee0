/** Counts and describes what a step did. */
@NullMarked
package rds.merge.outcome;

import org.jspecify.annotations.NullMarked;
