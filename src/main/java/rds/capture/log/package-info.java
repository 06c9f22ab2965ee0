/** Learns changes from the database's own log, whose keys it keeps in the site's home. */
@NullMarked
package rds.capture.log;

import org.jspecify.annotations.NullMarked;
