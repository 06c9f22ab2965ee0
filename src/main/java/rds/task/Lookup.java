package rds.task;

import org.jspecify.annotations.Nullable;
import rds.task.xml.Place;

/**
 * Translates a field between the source's ids and the local ones.
 *
 * @param match the table's column that holds the source's id
 * @param result its column that holds the local id; null for its primary key
 */
public record Lookup(String table, String match, @Nullable String result, Place place) {}
