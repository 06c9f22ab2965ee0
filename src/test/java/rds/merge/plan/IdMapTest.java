package rds.merge.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rds.spill.ScratchSpace;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

class IdMapTest {
  private static final ValueType TEXT = ValueType.of(FieldType.TEXT);

  @Test
  void holdsMoreThanItKeepsOnTheHeap(@TempDir Path folder) {
    try (ScratchSpace scratch = new ScratchSpace(folder)) {
      IdMap ids = new IdMap(TEXT, scratch);
      for (int i = 0; i < 400_000; i++) {
        Row pair = Row.of("key" + i, Integer.toString(i));
        ids.put(pair, 0, pair, 1);
      }
      ids.put(Row.of("key7"), 0, Row.of("8"), 0);
      IdMap back = ids.inverted(TEXT);

      assertThat(IntStream.range(0, 400_000))
          .allMatch(i -> ids.number(ids.find(Row.of("key" + i), 0)) == i);
      assertThat(ids.find(Row.of("key"), 0)).isNegative();
      assertThat(ids.isAmbiguous(ids.find(Row.of("key7"), 0))).isTrue();
      assertThat(back.find(Row.of("7"), 0)).isNegative();
      Row key = new Row();
      back.addValueTo(back.find(Row.of("399999"), 0), key);
      assertThat(key.texts()).containsExactly("key399999");
      assertThat(back.isKeptBy(ids.inverted(TEXT))).isTrue();
      assertThat(back.isKeptBy(ids)).isFalse();
    }
    assertThat(folder).isEmptyDirectory();
  }
}
