/** What every part of a run works with, and the ids by which a database knows its steps. */
@NullMarked
package rds.request.context;

import org.jspecify.annotations.NullMarked;
