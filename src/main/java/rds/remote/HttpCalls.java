package rds.remote;

import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.protocol.PackedRows;

/** One run's requests: it counts their bytes, and closes them all at the end. */
public final class HttpCalls implements AutoCloseable {
  private final DocumentSource client;
  private final Progress progress;
  private final AtomicLong droppedBytes = new AtomicLong();
  private final List<Download> downloads = Collections.synchronizedList(new ArrayList<>());

  private final Map<String, String> fetchHeaders = new ConcurrentHashMap<>();

  public HttpCalls(DocumentSource client, Progress progress) {
    this.client = client;
    this.progress = progress;
  }

  /** From now on, each request for a description, digests or rows has this header. */
  public void whenFetching(String header, String value) {
    fetchHeaders.put(header, value);
  }

  public URI resolve(String url) {
    return client.resolve(url);
  }

  public Download open(Path file) {
    return add(Download.of(file));
  }

  public Download get(URI url, Map<String, String> headers) {
    return add(client.get(url, fetching(headers), progress));
  }

  public Download post(URI url, Map<String, String> headers, byte[] xml) {
    Map<String, String> all = new HashMap<>(headers);
    all.put("Content-Type", "application/xml");
    return add(client.post(url, all, xml, progress));
  }

  /** Asks a site for rows, which may come packed. See {@link DocumentSource#postForRows}. */
  public Download postForRows(URI url, byte[] xml, @Nullable PartialDownload partial) {
    Map<String, String> headers =
        Map.of("Content-Type", "application/xml", PackedRows.HEADER, PackedRows.wanted());
    return add(client.postForRows(url, fetching(headers), xml, partial, progress));
  }

  /** These headers, and those of {@link #whenFetching}. */
  public Map<String, String> fetching(Map<String, String> headers) {
    Map<String, String> all = new HashMap<>(fetchHeaders);
    all.putAll(headers);
    return all;
  }

  /** Closes a download before the run ends. */
  public void drop(Download download) {
    download.close();
    downloads.remove(download);
    droppedBytes.addAndGet(download.bytes());
  }

  public long bytes() {
    return droppedBytes.get() + List.copyOf(downloads).stream().mapToLong(Download::bytes).sum();
  }

  @Override
  public void close() {
    List.copyOf(downloads).forEach(Download::close);
  }

  /** Takes over a download that was opened elsewhere. */
  public Download add(Download download) {
    downloads.add(download);
    return download;
  }
}
