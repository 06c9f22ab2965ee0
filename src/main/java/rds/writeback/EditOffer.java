package rds.writeback;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import rds.Failure;
import rds.merge.twoway.Permissions;
import rds.protocol.Dataset;
import rds.task.Field;
import rds.task.PullStep;
import rds.task.WriteBack;

/** Holds what a two-way step asks to send against what its source offers to take. */
record EditOffer(PullStep step, WriteBackEndpoint endpoint) {

  /**
   * @param ownIds whether new rows go with no key, which is offered apart
   */
  Permissions permissions(boolean ownIds) {
    WriteBack asked = step.ownIds().writeBack();
    Optional<Dataset> inserts = offer(EditAction.INSERT, asked.insert() && !ownIds);
    return new Permissions(
        ownIds ? asked.insert() : inserts.isPresent(),
        offer(EditAction.DELETE, asked.delete()).isPresent(),
        takes(inserts),
        takes(offer(EditAction.UPDATE, asked.update())));
  }

  private Optional<Dataset> offer(EditAction action, boolean asked) {
    if (!asked) {
      return Optional.empty();
    }
    Optional<Dataset> offer = endpoint.offer(action);
    if (offer.isEmpty() && !step.feed().wholeDatabase()) {
      String counted =
          action == EditAction.INSERT
              ? " If the table counts its own ids, it needs <AllowUpdate> too."
              : "";
      throw Failure.failed(
          "%s: The source does not let you %s rows called \"%s\". Its step needs %s and a unique <Key>.%s"
              .formatted(
                  step.place(), action.word(), step.feed().rowAlias(), action.element(), counted));
    }
    offer.ifPresent(this::requireKey);
    return offer;
  }

  private void requireKey(Dataset offer) {
    List<String> theirs = requireNonNullElse(offer.key(), List.of());
    List<String> ours =
        step.key().stream().map(name -> step.field(name).map(Field::alias).orElse(name)).toList();
    if (!theirs.stream().allMatch(name -> ours.stream().anyMatch(name::equalsIgnoreCase))) {
      throw step.place()
          .of("Key")
          .wrong(
              "The source finds the rows to edit by %s, so this step's <Key> must hold that."
                  .formatted(String.join(", ", theirs)));
    }
  }

  private static Predicate<String> takes(Optional<Dataset> offer) {
    return alias -> offer.flatMap(its -> its.column(alias)).isPresent();
  }
}
