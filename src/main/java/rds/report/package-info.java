/** What a site tells people and programs: its health, its runs, and its webhook's posts. */
@NullMarked
package rds.report;

import org.jspecify.annotations.NullMarked;
