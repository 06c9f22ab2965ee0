/** What a serving site does by itself: scheduled and live runs, alerts, and clean-up. */
@NullMarked
package rds.schedule;

import org.jspecify.annotations.NullMarked;
