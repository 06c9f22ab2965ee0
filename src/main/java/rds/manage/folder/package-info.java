/** A site as a folder of files that can be kept in git. */
@NullMarked
package rds.manage.folder;

import org.jspecify.annotations.NullMarked;
