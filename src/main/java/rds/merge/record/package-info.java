/** Tells the journal what each write replaces, cascades included. */
@NullMarked
package rds.merge.record;

import org.jspecify.annotations.NullMarked;
