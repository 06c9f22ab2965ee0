/** All that MySQL and MariaDB do differently. */
@NullMarked
package rds.engine.mysql;

import org.jspecify.annotations.NullMarked;
