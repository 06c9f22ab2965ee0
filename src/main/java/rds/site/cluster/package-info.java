/** A node's place in a site of several. */
@NullMarked
package rds.site.cluster;

import org.jspecify.annotations.NullMarked;
