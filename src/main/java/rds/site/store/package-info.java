/** A site's home, its own tables, its locks and its settings. */
@NullMarked
package rds.site.store;

import org.jspecify.annotations.NullMarked;
