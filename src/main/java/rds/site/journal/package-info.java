/** Where a site keeps its journal, and which database each entry belongs to. */
@NullMarked
package rds.site.journal;

import org.jspecify.annotations.NullMarked;
