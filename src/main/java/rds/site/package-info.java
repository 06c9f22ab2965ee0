/** One installation, whose parts are in the packages below and are wired together here. */
@NullMarked
package rds.site;

import org.jspecify.annotations.NullMarked;
