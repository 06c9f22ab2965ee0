package rds.shared;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Names;
import rds.Progress;
import rds.Threads;

/** The schemas that one node has joined. They lie in its own folder, never in a site's store. */
public final class SharedSchemas implements AutoCloseable {
  /** It becomes part of the names of files and topics. */
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9_-]{0,99}");

  private final Path folder;
  private final Path scratch;
  private final Vault vault;
  private final Map<String, SchemaMember> members = new ConcurrentHashMap<>();
  private final ScheduledExecutorService clock =
      Executors.newSingleThreadScheduledExecutor(Threads.named("rds-shared"));
  private boolean closed;

  /** Encrypts the Kafka client's settings, which may hold passwords. */
  public record Vault(UnaryOperator<String> seal, UnaryOperator<String> open) {}

  /**
   * How to reach a schema's log.
   *
   * @param settings the Kafka client's, as the text of a properties file
   * @param node what the others call this node; by default its host and folder
   */
  public record Joining(String kafka, String settings, @Nullable String node) {}

  public SharedSchemas(Path folder, Path scratch, Vault vault) {
    this.folder = folder;
    this.scratch = scratch;
    this.vault = vault;
  }

  public List<String> names() {
    return Stream.of(requireNonNullElse(folder.toFile().listFiles(), new File[0]))
        .map(File::getName)
        .filter(name -> name.endsWith(SchemaMembership.SUFFIX))
        .map(name -> name.substring(0, name.length() - SchemaMembership.SUFFIX.length()))
        .filter(NAME.asMatchPredicate())
        .sorted()
        .toList();
  }

  /** Reads the folder anew, since another process may have changed it. */
  public synchronized Optional<SchemaMember> find(String name) {
    String schema = folded(name);
    Optional<SchemaMembership> now =
        closed || !NAME.matcher(schema).matches()
            ? Optional.empty()
            : SchemaMembership.read(folder, schema);
    SchemaMember old = members.get(schema);
    if (old != null && !now.equals(Optional.of(old.membership))) {
      members.remove(schema);
      // It may have to wait for Kafka, and tasks on other databases must not.
      clock.execute(
          () -> {
            try (old) {
              if (now.isEmpty()) {
                old.signOff();
              }
            }
          });
    }
    return now.map(found -> members.computeIfAbsent(schema, any -> member(found)));
  }

  public SchemaMember named(String name) {
    return find(name)
        .orElseThrow(
            () ->
                Failure.wrong(
                    "This node has not joined a schema \"%s\".%s Join one with: rds shared join SCHEMA --kafka HOST:PORT"
                        .formatted(name, Names.hint(name, names()))));
  }

  /** Asks about all at once, since each may have to wait for Kafka. */
  public List<SchemaStatus> status() {
    List<CompletableFuture<SchemaStatus>> asked =
        names().stream().map(name -> Threads.start("rds-status", named(name)::status)).toList();
    return asked.stream().map(Threads::join).toList();
  }

  /** Makes the log if it is new, and joins once this node has applied all of it. */
  public SchemaMember join(String name, Joining how, Progress progress) throws IOException {
    String schema = folded(name);
    if (!NAME.matcher(schema).matches()) {
      throw Failure.wrong("Name a schema with up to 100 letters, digits, - and _.");
    }
    if (!how.kafka().matches("[^\\s,/@]+:\\d+(, *[^\\s,/@]+:\\d+)*")) {
      throw Failure.wrong("Name Kafka's brokers as HOST:PORT, with commas between several.");
    }
    String node =
        Optional.ofNullable(how.node())
            .or(() -> SchemaMembership.read(folder, schema).map(SchemaMembership::node))
            .orElseGet(() -> host() + ":" + folder.getParent());
    if (!node.matches("\\P{Cntrl}{1,500}")) {
      throw Failure.wrong("Give the node a name of 1 to 500 characters, on one line.");
    }
    String sealed = how.settings().isBlank() ? "" : vault.seal().apply(how.settings());
    SchemaMembership membership =
        new SchemaMembership(schema, how.kafka(), node, sealed, Instant.now().toString());
    try (SchemaMember member = member(membership)) {
      member.initialize(progress);
    }
    membership.write(folder);
    TroubleFile.of(folder, schema).clear();
    return named(schema);
  }

  /** Needs no Kafka. The SQLite file stays, and a later joining goes on from it. */
  public void leave(String name) throws IOException {
    SchemaMember member = named(name);
    Files.delete(folder.resolve(member.schema() + SchemaMembership.SUFFIX));
    member.signOff();
  }

  /** From now on, applies the log of every schema that is or will be joined. */
  public void follow() {
    Threads.repeat(clock, Duration.ofMillis(500), "follow shared schemas", this::followAll);
  }

  /** Why this node could not follow the schema's log when it last tried. It asks Kafka nothing. */
  public Optional<String> trouble(String schema) {
    return TroubleFile.of(folder, schema).read();
  }

  private void followAll() {
    Set<String> schemas = new HashSet<>(members.keySet());
    schemas.addAll(names());
    for (String schema : schemas) {
      TroubleFile trouble = TroubleFile.of(folder, schema);
      try {
        find(schema).ifPresent(member -> member.follow(trouble));
      } catch (Failure | UncheckedIOException e) {
        trouble.write(String.valueOf(e.getMessage()));
      }
    }
  }

  private SchemaMember member(SchemaMembership membership) {
    String sealed = membership.sealedSettings();
    return new SchemaMember(
        membership,
        () -> sealed.isEmpty() ? "" : vault.open().apply(sealed),
        folder.resolve(membership.schema() + ".sqlite"),
        scratch);
  }

  private static String folded(String name) {
    return name.strip().toLowerCase(Locale.ROOT);
  }

  private static String host() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      throw Failure.wrong("This machine does not know its own name. Give one with --node NAME.");
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    clock.shutdown();
    members.values().forEach(SchemaMember::close);
    members.clear();
  }
}
