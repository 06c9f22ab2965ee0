/** The record of past and current runs. */
@NullMarked
package rds.site.history;

import org.jspecify.annotations.NullMarked;
