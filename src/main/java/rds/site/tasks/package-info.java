/** A site's stored tasks and their schedules. */
@NullMarked
package rds.site.tasks;

import org.jspecify.annotations.NullMarked;
