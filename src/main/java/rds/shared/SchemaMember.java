package rds.shared;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.Progress;
import rds.database.Address;
import rds.database.Database;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.database.WriteConflict;
import rds.merge.outcome.Outcome;

/** One node's part in one schema. Reading its database touches nothing of Kafka. */
public final class SchemaMember implements AutoCloseable {
  final SchemaMembership membership;
  private final Supplier<String> settings;
  private final Path scratch;
  private final Replica replica;
  private final Database database;
  private @Nullable LogConnection connection;
  private @Nullable LogFollower follower;
  private boolean closed;

  SchemaMember(SchemaMembership membership, Supplier<String> settings, Path file, Path scratch) {
    this.membership = membership;
    this.settings = settings;
    this.scratch = scratch;
    this.replica = new Replica(file);
    this.database = replica.database().through(this::capture);
  }

  public String schema() {
    return membership.schema();
  }

  public Path file() {
    return replica.file;
  }

  public Address address() {
    return replica.address();
  }

  /** Its sessions read the local file, and commit through the log. */
  public Database database() {
    return database;
  }

  /** Runs statements as one transaction, and returns once this node has applied it. */
  public List<Outcome> write(String sql, Progress progress) {
    return WriteConflict.retry(
        () -> {
          try (Session session = database.session()) {
            progress.onStop(session::cancel);
            AllowedStatements.run(sql, session, progress);
            progress.begin("Committing");
            session.commit();
            return ((SessionCapture) session.replication()).outcomes();
          } catch (DataAccessException e) {
            throw SqlErrors.failure(progress.doing() + " failed, so nothing was written", e);
          }
        });
  }

  /** Asks Kafka how far each node has come, and changes nothing. */
  public SchemaStatus status() {
    return SchemaStatus.of(membership, replica, this::kafka);
  }

  void initialize(Progress progress) {
    Topics.create(kafka());
    replica.create();
    connection().catchUp(progress);
  }

  void signOff() {
    try {
      connection().signOff();
    } catch (Failure e) {
      // The others then show this node as silent, until they forget it.
    }
  }

  synchronized void follow(TroubleFile trouble) {
    if (follower == null) {
      follower = new LogFollower(connection(), trouble);
    }
  }

  private SessionCapture capture(Session session) {
    return new SessionCapture(session, this::connection, scratch);
  }

  private KafkaClients kafka() {
    return new KafkaClients(membership.schema(), membership.kafka(), settings.get());
  }

  private synchronized LogConnection connection() {
    if (closed) {
      throw Failure.passing("Nothing was written: this node has just left " + schema() + ".", null);
    }
    if (connection == null) {
      connection = new LogConnection(kafka(), replica, membership.node());
    }
    return connection;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (follower != null) {
      follower.stop();
    }
    if (connection != null) {
      connection.close();
    }
    replica.close();
  }
}
