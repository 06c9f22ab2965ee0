/** Learns changes from logs that triggers keep. */
@NullMarked
package rds.capture.triggers;

import org.jspecify.annotations.NullMarked;
