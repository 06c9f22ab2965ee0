package rds.site;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.database.Address;
import rds.database.Database;
import rds.journal.Origin;

/** Notes for the journal which database a run writes to, and finds that database again later. */
record Origins(
    SiteDatabases databases, Connections connections, Store store, Secrets secrets, Site.Use use) {
  /** A database by its name, or else by the URL that was given in place of one. */
  record Reached(@Nullable String name, Address address) {}

  Reached reach(String name) {
    return new Reached(databases.isReplaced(name) ? null : name, databases.address(name));
  }

  /** The database that a past run wrote to, unless this command was given another. */
  Reached reach(Origin origin) {
    return origin.sealedUrl() == null || (use.database() != null && !use.serving())
        ? reach(requireNonNullElse(origin.database(), SiteDatabases.DEFAULT))
        : new Reached(null, address(origin));
  }

  Database open(Reached database) {
    return database.name() != null
        ? databases.named(database.name())
        : connections.direct(database.address());
  }

  /** The very database that a past run wrote to; empty if its name now means another. */
  Optional<Database> original(Origin origin) {
    Reached now = new Reached(origin.database(), address(origin));
    return place(now).equals(origin.address())
        ? schema(now).or(() -> Optional.of(connections.direct(now.address())))
        : Optional.empty();
  }

  Origin origin(String task, Reached database, boolean replay) {
    String url =
        database.name() != null
            ? null
            : store.transaction(() -> secrets.sealRepeatably(database.address().url()));
    return new Origin(task, database.name(), place(database), url, replay);
  }

  /** A shared schema is one database, wherever each node has its file. */
  private String place(Reached database) {
    return schema(database).isPresent()
        ? "shared schema " + Naming.folded(requireNonNull(database.name()))
        : database.address().toString();
  }

  private Optional<Database> schema(Reached database) {
    return Optional.ofNullable(database.name()).flatMap(databases::schema);
  }

  private Address address(Origin origin) {
    return origin.sealedUrl() != null
        ? new Address(secrets.open(origin.sealedUrl()), null, null)
        : databases.own(requireNonNull(origin.database()));
  }
}
