/** Reads XML as people write it into validated elements, each with its place. */
@NullMarked
package rds.task.xml;

import org.jspecify.annotations.NullMarked;
