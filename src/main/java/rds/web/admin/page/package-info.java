/** What all admin pages share: forms, lists and answers. */
@NullMarked
package rds.web.admin.page;

import org.jspecify.annotations.NullMarked;
