/** A site's stored tasks, their schedules, and when each is due. */
@NullMarked
package rds.site.tasks;

import org.jspecify.annotations.NullMarked;
