ALTER TABLE accounts ADD COLUMN monitor BOOLEAN NOT NULL DEFAULT FALSE;

-- In lower case, separated by commas.
ALTER TABLE accounts ADD COLUMN group_names TEXT NOT NULL DEFAULT '';

-- How long the account may stay silent, and its last call since that was set.
ALTER TABLE accounts ADD COLUMN expect_every TEXT;
ALTER TABLE accounts ADD COLUMN heard BIGINT;
