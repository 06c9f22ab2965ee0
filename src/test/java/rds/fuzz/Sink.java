package rds.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import rds.protocol.RowSink;
import rds.value.Row;

/** Checks that each row has one value for each alias. */
record Sink(String rowAlias, List<String> aliases) implements RowSink {
  @Override
  public void accept(Row row) {
    assertThat(row.texts()).hasSameSizeAs(aliases);
  }

  @Override
  public void refuse(Row row, int field, String reason) {
    accept(row);
    assertThat(field).isBetween(0, aliases.size() - 1);
  }

  @Override
  public void pause() {}
}
