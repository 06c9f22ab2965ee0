/** Plans a two-way step by comparing both sides with the base, column by column. */
@NullMarked
package rds.merge.twoway;

import org.jspecify.annotations.NullMarked;
