/** The small grammar of the expressions in defaults, checks, indexes and partitions. */
@NullMarked
package rds.schema.expression;

import org.jspecify.annotations.NullMarked;
