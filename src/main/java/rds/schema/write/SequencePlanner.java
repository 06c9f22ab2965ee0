package rds.schema.write;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import rds.schema.FreeSequence;
import rds.schema.ObjectName;

/** Plans the sequences that are no column's counter, and keeps them level with the source's. */
record SequencePlanner(Translation translation, TargetNames names, SchemaPlan plan) {
  /** Adds each sequence that the target will have to the translation. */
  void plan(List<FreeSequence> wanted, List<FreeSequence> existing) {
    Map<ObjectName, FreeSequence> there = new HashMap<>();
    existing.forEach(free -> there.put(free.name(), free));
    DdlDialect dialect = translation.dialect();
    for (FreeSequence free : wanted) {
      String what = "the sequence " + free.name();
      Optional<String> creation =
          dialect.createSequence(free.sequence()).filter(any -> translation.exact());
      if (translation.listing(what, creation).isEmpty()) {
        continue;
      }
      translation.sequences().add(free.name().written());
      FreeSequence found = there.get(names.local(free.name()));
      if (found == null) {
        plan.shared.add(DdlChange.optional(what, creation.get()));
      }
      Long last = free.last();
      if (last != null && (found == null || !Objects.equals(found.last(), last))) {
        dialect
            .advanceSequence(free.sequence(), last)
            .ifPresent(sql -> plan.indexes.add(DdlChange.optional("the value of " + what, sql)));
      }
    }
  }
}
