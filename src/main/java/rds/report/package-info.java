/** What commands and pages alike tell people and programs. */
@NullMarked
package rds.report;

import org.jspecify.annotations.NullMarked;
