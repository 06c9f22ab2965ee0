package rds.request.select;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.capture.Fingerprints;
import rds.database.Query;
import rds.database.Session;
import rds.merge.plan.MergeTarget;
import rds.protocol.Dataset;
import rds.request.context.RunContext;
import rds.request.context.StepIds;
import rds.task.PullStep;
import rds.value.Column;

/**
 * Remembers the fingerprints that a step's two tables had when a run found them equal. Fingerprints
 * hold for any database and any past, so the files that keep them may be lost or stale.
 */
public final class EqualTables {
  /** Stands for a table that the last run changed. One that always changes takes no fingerprint. */
  private static final List<String> BUSY = List.of("busy");

  /** The lines of a step's file. */
  private record Proof(String definition, Instant compared, String source, String local) {
    static Optional<Proof> parse(List<String> lines) {
      return lines.size() == 4 && lines.get(1).matches("\\d{1,18}")
          ? Optional.of(
              new Proof(
                  lines.get(0),
                  Instant.ofEpochMilli(Long.parseLong(lines.get(1))),
                  lines.get(2),
                  lines.get(3)))
          : Optional.empty();
    }

    List<String> lines() {
      return List.of(definition, "" + compared.toEpochMilli(), source, local);
    }
  }

  /** One step that may be skipped. */
  private final class Candidate {
    final PullStep step;
    final MergeTarget target;
    final Path file;
    final List<String> saved;
    final Instant begun = Instant.now();
    final boolean wasEmpty;

    /** The copy's fingerprint before its rows were read, once it has been taken. */
    final List<String> before = new ArrayList<>();

    Candidate(PullStep step, MergeTarget target) {
      this.step = step;
      this.target = target;
      String name = Long.toHexString(StepIds.localOnly(context.task(), step));
      file = context.scratch().resolve("equal-tables").resolve(name);
      saved = read(file);
      wasEmpty = saved.size() <= 1 && !session.hasRows(target.covered(), 1);
    }

    String definition() {
      return Long.toHexString(StepIds.definition(context.task(), URI.create(""), target));
    }

    Optional<Proof> proof() {
      return Proof.parse(saved)
          .filter(proof -> proof.definition().equals(definition()))
          .filter(proof -> !proof.compared().isAfter(begun))
          .filter(proof -> proof.compared().plus(step.compareEvery()).isAfter(begun));
    }

    /** Empty text where the engine gives none. */
    String before() {
      if (before.isEmpty()) {
        before.add(now());
      }
      return before.get(0);
    }

    String now() {
      String table = target.table().sql();
      String select = "SELECT * FROM " + target.covered();
      List<Column> columns =
          target.columns().stream().map(each -> new Column(each.name(), each.type())).toList();
      return Fingerprints.of(
              session,
              new Fingerprints.Rows(table, Query.of(select), columns, target.criteria() != null))
          .orElse("");
    }
  }

  private final RunContext context;
  private final Session session;
  private final Map<PullStep, Candidate> candidates = new HashMap<>();

  EqualTables(RunContext context, Session session) {
    this.context = context;
    this.session = session;
  }

  /** No rows, if the tables were equal. The source and {@link #isCopyUnchanged} must confirm it. */
  Optional<RowSelection> unchanged(PullStep step, MergeTarget target, Dataset dataset) {
    // The rows of these steps depend on other tables too.
    if (!Fingerprints.ASK.equals(dataset.position())
        || step.compareEvery().isZero()
        || step.lookups().findAny().isPresent()
        || !target.matchOn().isEmpty()) {
      return Optional.empty();
    }
    return candidates
        .computeIfAbsent(step, any -> new Candidate(step, target))
        .proof()
        .map(
            proof ->
                new UnchangedRows(
                    dataset.alias(), proof.source(), new KeyList(target, context.scratch(), true)));
  }

  public boolean isCopyUnchanged(PullStep step) {
    Candidate its = candidates.get(step);
    return its != null
        && its.proof().filter(proof -> proof.local().equals(its.before())).isPresent();
  }

  /** Whether to ask for the source's fingerprint along with rows, in the hope that none differs. */
  boolean wantsFingerprint(PullStep step) {
    Candidate its = candidates.get(step);
    return its != null
        && context.commits()
        && its.proof().isEmpty()
        && !its.saved.equals(BUSY)
        && !its.wasEmpty
        && !its.before().isEmpty();
  }

  /** Called for a step that was not skipped, when all of the run's writes are made. */
  public void remember(PullStep step, boolean equal, Optional<String> source) {
    Candidate its = candidates.get(step);
    if (its == null || its.wasEmpty) {
      return;
    }
    List<String> lines = List.of();
    if (!equal) {
      lines = BUSY;
    } else if (source.isPresent() && its.before().equals(its.now())) {
      lines = new Proof(its.definition(), its.begun, source.get(), its.before()).lines();
    }
    if (!lines.equals(its.saved)) {
      try {
        Files.createDirectories(its.file.resolveSibling(""));
        Files.write(its.file, lines);
      } catch (IOException e) {
        // The next run only takes longer.
      }
    }
  }

  private static List<String> read(Path file) {
    try {
      return Files.readAllLines(file);
    } catch (IOException none) {
      return List.of();
    }
  }
}
