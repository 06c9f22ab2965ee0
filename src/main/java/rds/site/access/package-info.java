/** Who may call a site, and for what. */
@NullMarked
package rds.site.access;

import org.jspecify.annotations.NullMarked;
