/** Changes that commands and pages alike make to a site: edits, drafts, exports and backups. */
@NullMarked
package rds.manage;

import org.jspecify.annotations.NullMarked;
