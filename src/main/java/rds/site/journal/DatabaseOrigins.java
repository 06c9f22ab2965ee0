package rds.site.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.database.Address;
import rds.database.Database;
import rds.journal.RunOrigin;
import rds.site.databases.Connections;
import rds.site.databases.SiteDatabases;
import rds.site.store.NameRules;
import rds.site.store.Secrets;
import rds.site.store.Store;

/** Notes for the journal which database a run writes to, and finds that database again later. */
public record DatabaseOrigins(
    SiteDatabases databases, Connections connections, Store store, Secrets secrets) {
  /** A database by its name, or else by the URL that was given in place of one. */
  public record Destination(@Nullable String name, Address address) {}

  public Destination resolve(String name) {
    return new Destination(databases.isReplaced(name) ? null : name, databases.address(name));
  }

  /** The database that a past run wrote to, unless this command was given another. */
  public Destination resolve(RunOrigin origin) {
    return origin.sealedUrl() == null || databases.isEveryReplaced()
        ? resolve(requireNonNullElse(origin.database(), SiteDatabases.DEFAULT))
        : new Destination(null, address(origin));
  }

  /** As {@link #resolve(RunOrigin)}, but refuses a name that now means another database. */
  public Destination resolveUnchanged(RunOrigin origin) {
    Destination now = resolve(origin);
    // The built-in database moves with its home.
    boolean builtIn =
        now.name() != null
            && databases.list().stream()
                .anyMatch(each -> !each.stored() && each.address().equals(now.address()))
            && origin.address().endsWith("/default.sqlite");
    if (!databases.isEveryReplaced() && !builtIn && !place(now).equals(origin.address())) {
      throw Failure.wrong(
          "The run wrote to %s, but the database \"%s\" is now %s. Nothing was changed. Name the one that you mean with --db."
              .formatted(origin.address(), origin.database(), place(now)));
    }
    return now;
  }

  public Database open(Destination database) {
    return database.name() != null
        ? databases.named(database.name())
        : connections.direct(database.address());
  }

  /** The very database that a past run wrote to; empty if its name now means another. */
  Optional<Database> original(RunOrigin origin) {
    Destination now = new Destination(origin.database(), address(origin));
    return place(now).equals(origin.address())
        ? schema(now).or(() -> Optional.of(connections.direct(now.address())))
        : Optional.empty();
  }

  public RunOrigin origin(String task, Destination database, boolean replay) {
    String url =
        database.name() != null
            ? null
            : store.transaction(() -> secrets.sealRepeatably(database.address().url()));
    return new RunOrigin(task, database.name(), place(database), url, replay);
  }

  /** A shared schema is one database, wherever each node has its file. */
  private String place(Destination database) {
    return schema(database).isPresent()
        ? "shared schema " + NameRules.folded(requireNonNull(database.name()))
        : database.address().toString();
  }

  private Optional<Database> schema(Destination database) {
    return Optional.ofNullable(database.name()).flatMap(databases::schema);
  }

  private Address address(RunOrigin origin) {
    return origin.sealedUrl() != null
        ? new Address(secrets.open(origin.sealedUrl()), null, null)
        : databases.storedAddress(requireNonNull(origin.database()));
  }
}
