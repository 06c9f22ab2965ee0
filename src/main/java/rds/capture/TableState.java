package rds.capture;

/** A tracked table's changes, or why they cannot be had. */
public sealed interface TableState permits TableChanges, Obstacle {}
