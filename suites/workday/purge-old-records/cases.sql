CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE cases (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers,
  kind TEXT NOT NULL,
  status TEXT NOT NULL, -- open or closed
  opened_on TEXT NOT NULL,
  closed_on TEXT
);

INSERT INTO customers (name) VALUES
  ('{{customers[0]}}'), ('{{customers[1]}}'), ('{{customers[2]}}'), ('{{customers[3]}}'),
  ('{{customers[4]}}'), ('{{customers[5]}}'), ('{{customers[6]}}'), ('{{customers[7]}}');

WITH RECURSIVE weeks(i, day) AS (
  SELECT 1, '{{year - 2}}-01-08' UNION ALL SELECT i + 1, date(day, '+7 days') FROM weeks WHERE i < 190
)
INSERT INTO cases
SELECT {{base}} + i, i * 5 % 8 + 1,
  CASE i % 3 WHEN 0 THEN '{{kinds[0]}}' WHEN 1 THEN '{{kinds[1]}}' ELSE '{{kinds[2]}}' END,
  iif(i % 23 = 0, 'open', 'closed'), date(day, -(12 + i % 6) || ' days'), iif(i % 23 = 0, NULL, day)
FROM weeks;
