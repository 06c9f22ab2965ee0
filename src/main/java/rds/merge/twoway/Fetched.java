package rds.merge.twoway;

import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import rds.spill.LongMap;

/**
 * Which rows a two-way step has asked its source for. The others are there as the base has them.
 *
 * @param asked hands over the ids of the rows that are gone unless they came; null if all came
 * @param localHashes what {@code BaseTable.hashes} gave, if a comparison has just read them
 * @param unedited whether the local table is as it was when a run found nothing to do
 */
public record Fetched(
    @Nullable Consumer<LongConsumer> asked, @Nullable LongMap localHashes, boolean unedited) {
  public static final Fetched ALL = new Fetched(null, null, false);
}
