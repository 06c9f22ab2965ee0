package rds.merge;

import rds.testing.Link;

/** Request steps for several tables, each keyed by id, from one response task. */
final class MergeSteps {
  private MergeSteps() {}

  static String of(Link link, String more, String... tables) {
    StringBuilder served = new StringBuilder();
    StringBuilder steps = new StringBuilder();
    for (String table : tables) {
      served.append(
          "<SyncTable><Name>%s</Name><RowAlias>%1$s</RowAlias></SyncTable>".formatted(table));
    }
    String url = link.serve("all", served.toString());
    for (String table : tables) {
      steps.append(Link.step(url, table, "id", "<RowAlias>" + table + "</RowAlias>" + more));
    }
    return steps.toString();
  }
}
