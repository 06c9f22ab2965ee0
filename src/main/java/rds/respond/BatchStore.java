package rds.respond;

import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;

/** Holds the rows that a task's {@code RunSQL} has marked, until their caller has stored them. */
public interface BatchStore {
  /**
   * Whose rows they are. No other caller ever gets them.
   *
   * @param account empty for an anonymous caller
   */
  record Owner(String task, String account) {}

  /**
   * The marked rows of one dataset.
   *
   * @param receipt that of the response which last carried them; empty if none has
   * @param query a digest of the dataset's alias and the caller's parameters
   * @param copy the requester's id; empty for a client that returns no receipts
   */
  record Batch(String id, String receipt, String query, String copy, Instant sent, long bytes) {}

  /** The oldest first. */
  List<Batch> list(Owner owner);

  /** Stores the batch whole or not at all, and returns when a crash cannot lose it. */
  void add(Owner owner, Batch batch, InputStream contents) throws IOException;

  InputStream read(Batch batch);

  void remove(Batch batch);
}
