-- Why a task's last run needs attention although it committed: drift, or too many skipped rows.
ALTER TABLE timetable ADD COLUMN trouble TEXT;

-- The response tasks whose last fetch failed, through no fault of its caller.
CREATE TABLE failed_responses (
  task BIGINT PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
  error TEXT NOT NULL,
  cure TEXT
);

-- What the webhook last heard to be in trouble.
CREATE TABLE alerts (subject TEXT PRIMARY KEY);
INSERT INTO alerts SELECT 'request ' || task FROM timetable WHERE alerted;
ALTER TABLE timetable DROP COLUMN alerted;
