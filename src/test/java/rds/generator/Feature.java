package rds.generator;

import static rds.testing.Engine.MARIADB;
import static rds.testing.Engine.POSTGRES;

/**
 * What a case can have, with the percentage of cases that are offered it. Each case leaves most
 * features out, so that one which makes runs fail does not hide the others.
 */
enum Feature {
  // The whole case
  MANY_ROWS(30),
  PRELOADED(55),
  SEVERAL_TABLES(70),
  STEPS_IN_ANY_ORDER(40),
  QUEUE(12),
  PLAIN_LOGIN(40),
  PLAIN_SOURCE_LOGIN(40),
  FOREIGN_KEYS(65),
  SELF_REFERENCE(20),
  CIRCLE(25),
  DEFERRED_KEYS(20),
  CASCADES(50),
  LOCAL_CHILD_TABLE(30),
  CROSS_TABLE_TRIGGER(15),

  // One table. Each may depend on those before it.
  OWN_IDS(22),
  MATCH_ON(60),
  WRITE_BACK(55),
  TEXT_KEY(20),
  COMPOSITE_KEY(15),
  CREATE_TABLE(30),
  ABSENT_TABLE(65),
  FOLDING_KEYS(70),
  DELETE_MISSING(75),
  SKIP_BAD_ROWS(35),
  FIELDS(25),
  EXCLUDE(15),
  SOURCE_FILTER(20),
  SOURCE_POLICY(80),
  LOCAL_CRITERIA(15),
  TRACK(35),
  CHANGED_AT(15),
  UNIQUE_COLUMN(35),
  CHECK_CONSTRAINT(15),
  PARTITIONS(15),
  ROW_POLICY(40),
  REWRITING_TRIGGER(14),
  STAMPING_TRIGGER(18),
  SWALLOWING_TRIGGER(12),
  TRIGGERS_OFF(20),

  // The history
  UNIQUE_SWAP(70),
  KEY_CHANGE(40),
  TRUNCATE(15),
  REPLACE_TABLE(12),
  LOCAL_EDITS(50),
  SOURCE_WRITER_MEANWHILE(25),
  COPY_WRITER_MEANWHILE(15),
  ADD_COLUMN(20),
  WIDEN_COLUMN(20),
  RENAME_COLUMN(12),
  DROP_COLUMN(12),
  RESTORE_SOURCE(15),
  RESTORE_COPY(15),
  DRY_RUN(15),
  QUIET_RUNS(25),
  XML_ROWS(30),
  UNDO(45),
  UNDO_AFTER_EDITS(15),
  REPLAY(30),

  // A case of its own kind, which also draws on those above.
  WHOLE_DATABASE(20),
  FROM(40),
  KEYLESS(75),
  MASK(60),
  ADD_TABLE(50),
  ADD_INDEX(50);

  final int percent;

  Feature(int percent) {
    this.percent = percent;
  }

  /** Whether a table can take this feature beside those that it has. */
  boolean suits(TableModel table, CaseModel model) {
    boolean exists = !table.has(ABSENT_TABLE);
    return switch (this) {
      case OWN_IDS, CREATE_TABLE, DELETE_MISSING, SKIP_BAD_ROWS, FIELDS, TRACK -> true;
      case MATCH_ON, WRITE_BACK -> table.has(OWN_IDS);
      case TEXT_KEY, COMPOSITE_KEY -> !table.has(OWN_IDS, TEXT_KEY);
      case ABSENT_TABLE -> table.has(CREATE_TABLE) && !table.has(OWN_IDS);
      case FOLDING_KEYS ->
          exists && table.has(TEXT_KEY) && model.copy == MARIADB && model.source != MARIADB;
      case SOURCE_POLICY -> table.has(SOURCE_FILTER) && model.plainSourceLogin;
      case EXCLUDE -> !table.has(FIELDS, OWN_IDS);
      case SOURCE_FILTER -> !table.has(WRITE_BACK);
      case CHANGED_AT -> !table.has(TRACK, WRITE_BACK);
      case UNIQUE_COLUMN, LOCAL_CRITERIA, CHECK_CONSTRAINT, REWRITING_TRIGGER, STAMPING_TRIGGER ->
          exists;
      case PARTITIONS ->
          !table.has(OWN_IDS, UNIQUE_COLUMN)
              && (model.source == POSTGRES || model.copy == POSTGRES);
      case ROW_POLICY -> exists && model.plainLogin;
      case SWALLOWING_TRIGGER -> exists && model.copy != MARIADB;
      case TRIGGERS_OFF -> model.canSuppressTriggers();
      default -> false;
    };
  }
}
