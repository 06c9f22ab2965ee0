CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE NOT NULL, lead_id INTEGER REFERENCES People DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE people (
  id INTEGER PRIMARY KEY AUTOINCREMENT, -- a comment, with (a comma
  email VARCHAR(80) NOT NULL UNIQUE,
  name TEXT NOT NULL DEFAULT 'it''s \ new',
  active BOOLEAN NOT NULL DEFAULT 1,
  balance DECIMAL(10,2) NOT NULL DEFAULT -1.5 CHECK (balance>-1000),
  joined DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
  born DATE DEFAULT '2000-01-02',
  mood TEXT NOT NULL DEFAULT 'ok' CHECK (mood IN ('sad', 'ok')),
  photo BLOB,
  loose,
  shout TEXT GENERATED ALWAYS AS (upper(email) || '!') STORED,
  twice REAL AS (balance * 2),
  team_id INTEGER,
  CONSTRAINT has_at CHECK ([email] LIKE '%@%'),
  CONSTRAINT in_team FOREIGN KEY (team_id) REFERENCES teams (id) ON DELETE SET NULL);
CREATE UNIQUE INDEX people_lower ON people (lower(email));
CREATE INDEX people_active ON people (joined DESC, name COLLATE NOCASE) WHERE balance >= 0.5 AND team_id IS NOT NULL;
CREATE TABLE orders (shop TEXT, no INTEGER, person_id INTEGER NOT NULL REFERENCES people, PRIMARY KEY (shop, no)) STRICT, WITHOUT ROWID;
CREATE TABLE items (shop TEXT, no INTEGER, line SMALLINT, qty INT NOT NULL DEFAULT 1, PRIMARY KEY (shop, no, line),
  FOREIGN KEY (shop, no) REFERENCES orders ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE events (id INTEGER, day DATE, kind TEXT, PRIMARY KEY (id, day, kind));
CREATE TABLE codes (code TEXT NOT NULL UNIQUE, label TEXT);
CREATE TABLE notes (body TEXT, code TEXT REFERENCES codes (code));
CREATE TABLE "Odd ""one"". 100%s" ("select" INT PRIMARY KEY, "a b'c" TEXT DEFAULT '?', größe INTEGER CHECK (größe > 0));
CREATE VIEW names AS SELECT name FROM people;
CREATE TRIGGER touch AFTER UPDATE ON teams BEGIN SELECT 1; END;
