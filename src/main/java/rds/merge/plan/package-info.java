/** Ties a step's fields and rules to the table that it changes. */
@NullMarked
package rds.merge.plan;

import org.jspecify.annotations.NullMarked;
