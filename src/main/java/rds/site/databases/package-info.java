/** The databases and remotes that a site knows. */
@NullMarked
package rds.site.databases;

import org.jspecify.annotations.NullMarked;
