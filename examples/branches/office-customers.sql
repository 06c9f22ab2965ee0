-- Customers that head office and its branches all edit. The branches' tasks create their own table.
CREATE TABLE customers (
  id UUID PRIMARY KEY,
  shop TEXT NOT NULL,
  email TEXT,
  phone TEXT,
  credit_limit INT NOT NULL DEFAULT 0
);
INSERT INTO customers VALUES
  ('00000000-0000-4000-8000-000000000001', 'all', 'ada@example.org', '555-0101', 900),
  ('00000000-0000-4000-8000-000000000002', 'all', 'ben@example.org', '555-0102', 500),
  ('00000000-0000-4000-8000-000000000003', 'south', 'eve@example.org', '555-0103', 100);
