/** Writes staged rows in an order that constraints allow, and checks them. */
@NullMarked
package rds.merge.apply;

import org.jspecify.annotations.NullMarked;
