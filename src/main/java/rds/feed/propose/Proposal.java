package rds.feed.propose;

import java.util.List;

/**
 * A request task for a user to look over.
 *
 * @param keyless the tables whose {@code Key} is left empty, without which it cannot be saved or
 *     run
 * @param leftOut what the source has and the task does not store
 * @param remarks sentences on what else the user should know
 */
public record Proposal(
    String xml, List<String> keyless, List<String> leftOut, List<String> remarks) {}
