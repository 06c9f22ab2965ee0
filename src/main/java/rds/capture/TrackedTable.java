package rds.capture;

import java.util.List;

/**
 * A table whose changes are logged, as it is just now.
 *
 * @param quoted its name as it stands in a statement
 * @param key the columns that are logged; with none, the log only tells that something changed
 * @param storage differs once rows may have changed with no entry, as by a restore
 * @param expressions SQL that the database adds to each reading of the table: the policies that
 *     apply to this login, and columns that are computed when read
 */
public record TrackedTable(
    String name, String quoted, List<String> key, String storage, List<String> expressions) {}
