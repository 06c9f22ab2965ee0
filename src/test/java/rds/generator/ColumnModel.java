package rds.generator;

/** A column of the source, and what the copy has of it. Migrations change it. */
final class ColumnModel {
  /** What a foreign key does when its parent is deleted. */
  enum OnDelete {
    NO_ACTION,
    CASCADE,
    SET_NULL
  }

  /** A foreign key of one column. The copy lacks it if a run is to create either table. */
  record ForeignKeyModel(
      TableModel parent, OnDelete atSource, OnDelete atCopy, boolean inCopy, boolean deferred) {}

  String name;
  String copyName;
  ColumnType type;
  ColumnType copyType;
  boolean inCopy = true;
  boolean required;
  boolean unique;
  boolean excluded;

  /** Whether it only holds data, so that a migration may change it. */
  boolean plain;

  /** Whether a run has filled it in the copy. */
  boolean copied;

  /** Null if it refers to nothing. */
  ForeignKeyModel foreignKey;

  ColumnModel(String name, ColumnType type) {
    this.name = name;
    this.copyName = name;
    this.type = type;
    this.copyType = type;
  }

  /** Whether the copy holds its own id of the parent here, in place of the source's. */
  boolean needsLookup() {
    return foreignKey != null && foreignKey.parent().has(Feature.OWN_IDS);
  }
}
