/**
 * Turns a request task's {@code SyncDatabase} into ordinary steps, and keeps its schema in step.
 */
@NullMarked
package rds.request.database;

import org.jspecify.annotations.NullMarked;
