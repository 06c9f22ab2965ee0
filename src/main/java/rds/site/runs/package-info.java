/** Starts, watches and ends a site's runs, undo and replay included. */
@NullMarked
package rds.site.runs;

import org.jspecify.annotations.NullMarked;
