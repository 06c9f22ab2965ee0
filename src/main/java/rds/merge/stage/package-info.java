/** Loads incoming rows into work tables, and matches them with local ones. */
@NullMarked
package rds.merge.stage;

import org.jspecify.annotations.NullMarked;
