/**
 * Writes a request task for a URL. One pass over the whole feed finds its shape, and with that its
 * tables; further passes find each column's type and each table's key.
 */
@NullMarked
package rds.feed.propose;

import org.jspecify.annotations.NullMarked;
