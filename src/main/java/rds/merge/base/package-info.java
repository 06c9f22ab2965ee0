/** What a two-way step keeps in its database: rows as they were last synced, and conflicts. */
@NullMarked
package rds.merge.base;

import org.jspecify.annotations.NullMarked;
