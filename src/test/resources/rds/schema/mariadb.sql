CREATE TABLE teams (id int AUTO_INCREMENT PRIMARY KEY, name varchar(40) COLLATE utf8mb4_bin NOT NULL, lead_id bigint unsigned);
CREATE TABLE people (
  id bigint unsigned AUTO_INCREMENT PRIMARY KEY,
  email varchar(80) NOT NULL UNIQUE,
  name varchar(300) NOT NULL DEFAULT 'it''s \\ new',
  active bit(1) NOT NULL DEFAULT b'1',
  balance decimal(10,2) NOT NULL DEFAULT -1.5,
  joined datetime(3) NOT NULL DEFAULT current_timestamp(3),
  changed timestamp NULL ON UPDATE current_timestamp,
  born date DEFAULT '2000-01-02',
  token char(36) CHARACTER SET ascii NOT NULL DEFAULT (uuid()),
  mood enum('sad','ok','it''s \\ great') NOT NULL DEFAULT 'ok',
  tags set('a','b'),
  bio text DEFAULT ('none'),
  profile json,
  shout varchar(90) GENERATED ALWAYS AS (concat(upper(email), '!')) STORED,
  twice decimal(12,2) AS (balance * 2) VIRTUAL,
  team_id int,
  CONSTRAINT solvent CHECK (balance > -1000),
  CONSTRAINT has_at CHECK (email LIKE '%@%' AND name NOT IN ('o''no', 'a\\b')),
  CONSTRAINT in_team FOREIGN KEY (team_id) REFERENCES teams (id) ON DELETE SET NULL,
  KEY by_time (joined DESC, name(20)),
  FULLTEXT KEY words (bio));
ALTER TABLE teams ADD CONSTRAINT led FOREIGN KEY (lead_id) REFERENCES people (id);
CREATE TABLE orders (shop varchar(10), no int, person_id bigint unsigned NOT NULL, PRIMARY KEY (shop, no), KEY by_time (no),
  FOREIGN KEY (person_id) REFERENCES people (id)) CHARACTER SET latin1;
CREATE TABLE items (shop varchar(10), no int, line smallint, qty int NOT NULL DEFAULT 1, PRIMARY KEY (shop, no, line),
  FOREIGN KEY (shop, no) REFERENCES orders (shop, no) ON DELETE CASCADE ON UPDATE CASCADE) CHARACTER SET latin1;
CREATE TABLE events (id int, day date, kind varchar(5), PRIMARY KEY (id, day, kind)) PARTITION BY RANGE COLUMNS (day)
  (PARTITION old VALUES LESS THAN ('2024-01-01'), PARTITION rest VALUES LESS THAN (MAXVALUE));
CREATE TABLE spread (id int PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 3;
CREATE TABLE codes (code varchar(10) NOT NULL UNIQUE, label text);
CREATE TABLE notes (body text, code varchar(10), FOREIGN KEY (code) REFERENCES codes (code));
CREATE TABLE `Odd ``one``. 100%s` (`select` int PRIMARY KEY, `a b'c` varchar(5) DEFAULT '?', `größe` int);
CREATE VIEW names AS SELECT name FROM people;
CREATE TRIGGER touch BEFORE UPDATE ON teams FOR EACH ROW SET NEW.name = NEW.name;
