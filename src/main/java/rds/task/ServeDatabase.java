package rds.task;

import java.util.List;
import rds.task.xml.Place;

/**
 * A responder's {@code SyncDatabase}, which becomes a {@link ServeStep} for each table.
 *
 * @param tables what it says of single tables, each under its name as the alias. Their fields stand
 *     beside the other columns, not in their place.
 */
public record ServeDatabase(TablePatterns patterns, List<ServeStep> tables, Place place)
    implements ResponseTask.Step {}
