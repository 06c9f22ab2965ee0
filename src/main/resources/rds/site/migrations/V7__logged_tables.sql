-- Tables that are tracked by their database's own log. "address" is its URL without the login.
CREATE TABLE logged_tables (
  address TEXT NOT NULL,
  quoted TEXT NOT NULL,
  name TEXT NOT NULL,
  key_columns TEXT NOT NULL,
  PRIMARY KEY (address, quoted)
);
