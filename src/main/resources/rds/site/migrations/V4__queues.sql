-- Rows that a response task's RunSQL has marked, and their caller has not yet acknowledged.
-- "account" is empty for an anonymous caller, and "copy" for one that returns no receipts.
CREATE TABLE batches (
  id TEXT PRIMARY KEY,
  task BIGINT NOT NULL REFERENCES documents ON DELETE CASCADE,
  account TEXT NOT NULL,
  receipt TEXT NOT NULL,
  query TEXT NOT NULL,
  copy TEXT NOT NULL,
  sent BIGINT NOT NULL,
  bytes BIGINT NOT NULL
);
CREATE INDEX batches_by_caller ON batches (task, account);

-- A batch's Response document, compressed with zstd, in pieces.
CREATE TABLE batch_blocks (
  batch TEXT NOT NULL REFERENCES batches ON DELETE CASCADE,
  start BIGINT NOT NULL,
  contents BYTEA NOT NULL,
  PRIMARY KEY (batch, start)
);
