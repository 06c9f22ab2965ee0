package rds.respond;

import static java.util.Objects.requireNonNullElse;

import com.dynatrace.hash4j.hashing.Hashing;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.database.Database;
import rds.database.Databases;
import rds.task.Content;
import rds.task.Contents;
import rds.task.ResponseTask;
import rds.task.ServeStep;

/**
 * All that decided what a response shows, and to whom. A call gets the rest of a kept response only
 * if none of it differs.
 *
 * @param credential a hash, which tells apart two accounts that have had one name
 * @param database null if the site has none of the task's name, which the task itself will report
 */
record ResponseOwner(
    String name,
    ResponseTask task,
    List<Optional<Content>> contents,
    @Nullable Database database,
    Map<String, String> query,
    @Nullable String account,
    long credential) {
  static ResponseOwner of(Call call, Contents contents, Databases databases) {
    List<Optional<Content>> named =
        call.task().serves().stream()
            .map(ServeStep::from)
            .filter(ServeStep.Named.class::isInstance)
            .map(from -> contents.find(((ServeStep.Named) from).name()))
            .toList();
    String credential = requireNonNullElse(call.headers().apply("Authorization"), "");
    return new ResponseOwner(
        call.name(),
        call.task(),
        named,
        database(call, databases),
        call.query(),
        call.account(),
        Hashing.xxh3_64().hashCharsToLong(credential));
  }

  private static @Nullable Database database(Call call, Databases databases) {
    try {
      return databases.named(call.task().database());
    } catch (Failure e) {
      return null;
    }
  }
}
