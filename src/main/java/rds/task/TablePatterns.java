package rds.task;

import java.util.List;
import rds.task.xml.Place;

/**
 * The {@code Include} and {@code Exclude} of a {@code SyncDatabase}. Each pattern names tables, or
 * their columns after a dot, and * stands for any text.
 *
 * @param include empty for all tables
 */
public record TablePatterns(List<String> include, List<String> exclude, Place place) {}
