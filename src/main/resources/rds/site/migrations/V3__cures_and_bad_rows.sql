-- What mends an error: its action, subject and command, a line each.
ALTER TABLE runs ADD COLUMN cure TEXT;
ALTER TABLE fetches ADD COLUMN cure TEXT;

-- The undo that has reversed a run, unless that was undone in its turn.
ALTER TABLE runs ADD COLUMN undone_by BIGINT;
UPDATE runs SET undone_by = undoing.id
  FROM (SELECT id, name FROM runs WHERE kind = 'UNDO' AND status = 'OK') AS undoing
  WHERE undoing.name = 'undo of run ' || runs.id;
UPDATE runs SET undone_by = NULL
  WHERE undone_by IN (SELECT id FROM runs WHERE undone_by IS NOT NULL);

-- Whether a live task cannot wait for its source, and so runs every minute.
ALTER TABLE timetable ADD COLUMN polled BOOLEAN NOT NULL DEFAULT FALSE;

-- A step's bad rows beyond those in run_rows, in compressed blocks.
CREATE TABLE run_bad_rows (
  run BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
  step INTEGER NOT NULL,
  block INTEGER NOT NULL,
  contents BYTEA NOT NULL,
  PRIMARY KEY (run, step, block)
);

-- At most one row: how the last post to the webhook went.
CREATE TABLE webhook_delivery (
  id INTEGER PRIMARY KEY,
  sent BIGINT NOT NULL,
  accepted BOOLEAN NOT NULL,
  words TEXT NOT NULL
);
