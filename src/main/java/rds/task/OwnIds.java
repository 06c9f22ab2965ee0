package rds.task;

import java.util.List;

/**
 * What a step does about local rows that have no key yet.
 *
 * @param matchOn the columns by which such a row is recognised among the incoming ones
 * @param writeBack whether the others are inserted at the source, and which edits follow them
 */
public record OwnIds(List<String> matchOn, WriteBack writeBack) {
  public static final OwnIds NONE = new OwnIds(List.of(), WriteBack.NONE);
}
