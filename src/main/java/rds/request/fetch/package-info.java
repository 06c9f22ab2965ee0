/** Fetches a run's rows from its sources, and keeps the positions that come with them. */
@NullMarked
package rds.request.fetch;

import org.jspecify.annotations.NullMarked;
