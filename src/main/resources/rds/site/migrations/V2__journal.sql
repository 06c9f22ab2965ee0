-- The journal's small entries: see "The format" in docs/journal.md.

-- What the entries of like runs have in common. "id" is a hash of it.
CREATE TABLE journal_layouts (
  id BIGINT PRIMARY KEY,
  contents BYTEA NOT NULL
);

-- "id" is the run's number. An entry is a draft until it is kept.
CREATE TABLE journal_entries (
  id ${serial},
  kept BOOLEAN NOT NULL,
  written BIGINT NOT NULL,
  layout BIGINT NOT NULL REFERENCES journal_layouts,
  contents BYTEA NOT NULL
);
CREATE INDEX journal_drafts ON journal_entries (id) WHERE NOT kept;
CREATE INDEX journal_entries_by_layout ON journal_entries (layout);

-- One row: the highest run whose small entry was pruned, and the milliseconds for which entries
-- were last to be kept.
CREATE TABLE journal_retention (
  pruned BIGINT NOT NULL,
  span BIGINT
);
INSERT INTO journal_retention VALUES (0, NULL);
