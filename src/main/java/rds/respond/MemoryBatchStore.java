package rds.respond;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import rds.database.Batch;

/** For a responder with no site around it. Its batches last as long as the process. */
final class MemoryBatchStore implements BatchStore {
  private final Map<Batch, Owner> owners = new LinkedHashMap<>();
  private final Map<Batch, byte[]> contents = new LinkedHashMap<>();

  @Override
  public synchronized List<Batch> list(Owner owner) {
    return owners.keySet().stream().filter(batch -> owner.equals(owners.get(batch))).toList();
  }

  @Override
  public synchronized void add(Owner owner, Batch batch, InputStream in) throws IOException {
    contents.put(batch, in.readAllBytes());
    owners.put(batch, owner);
  }

  @Override
  public synchronized InputStream read(Batch batch) {
    return new ByteArrayInputStream(contents.getOrDefault(batch, new byte[0]));
  }

  @Override
  public synchronized void remove(Batch batch) {
    owners.remove(batch);
    contents.remove(batch);
  }
}
