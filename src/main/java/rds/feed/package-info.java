/** Reads other people's XML as rows, by the paths that a task gives. */
@NullMarked
package rds.feed;

import org.jspecify.annotations.NullMarked;
