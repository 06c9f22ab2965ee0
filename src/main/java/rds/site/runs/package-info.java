/** Makes a site's runs, and keeps their history and journal. */
@NullMarked
package rds.site.runs;

import org.jspecify.annotations.NullMarked;
