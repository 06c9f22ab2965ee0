/** Chooses which of its source's rows each step asks for. */
@NullMarked
package rds.request.select;

import org.jspecify.annotations.NullMarked;
