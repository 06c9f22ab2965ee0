/** Admins' passwords and sessions. */
@NullMarked
package rds.web.admin.signin;

import org.jspecify.annotations.NullMarked;
