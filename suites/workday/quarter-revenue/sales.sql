CREATE TABLE regions (code TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE accounts (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  region_code TEXT NOT NULL,
  currency TEXT NOT NULL,
  is_test INTEGER NOT NULL
);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  account_id INTEGER NOT NULL REFERENCES accounts,
  amount_minor INTEGER NOT NULL, -- {{notes.minor}}
  status TEXT NOT NULL,
  placed_at TEXT NOT NULL -- UTC
);
CREATE TABLE refunds (
  id INTEGER PRIMARY KEY,
  order_id INTEGER NOT NULL REFERENCES orders,
  amount_minor INTEGER NOT NULL, -- {{notes.minor}}
  status TEXT NOT NULL,
  processed_at TEXT NOT NULL -- UTC
);
CREATE TABLE fx_rates (
  quarter TEXT,
  kind TEXT,
  currency TEXT,
  rate REAL NOT NULL, -- {{notes.rate}}
  PRIMARY KEY (quarter, kind, currency)
);

INSERT INTO regions SELECT 'R' || (key + 1), value FROM json_each('{{json(regions)}}');
INSERT INTO fx_rates VALUES
  ('2026-Q2', 'budget', '{{foreign}}', {{rate - 0.02}}), ('2026-Q2', 'closing', '{{foreign}}', {{rate - 0.0137}}),
  ('2026-Q3', 'budget', '{{foreign}}', {{rate}}), ('2026-Q3', 'closing', '{{foreign}}', {{rate + 0.0171}}),
  ('2026-Q4', 'budget', '{{foreign}}', {{rate + 0.01}});

CREATE TABLE series AS
WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 1349) SELECT n FROM s;

INSERT INTO accounts
SELECT n + 1, s.value || t.value, iif(n % 7 = 2, 'r', 'R') || (n % 4 + 1), iif(n >= 36, '{{foreign}}', '{{home}}'), 0
FROM series, json_each('{{json(stems)}}') s, json_each('{{json(trades)}}') t
WHERE n < 48 AND s.key = n / 4 AND t.key = (n + n / 4) % 4;
INSERT INTO accounts SELECT 49 + n, 'QA-0' || (n + 1), 'R' || (n + 1), '{{home}}', 1 FROM series WHERE n < 4;
INSERT INTO accounts VALUES (53, '{{dummy}}', 'R{{dummy_region}}', '{{home}}', 0);

-- Minutes count from the local start of the quarter, which lasts 132,480 of them.
-- Orders 300 to 1259 are in it, and so are the refunds of orders 240 to 1199.
CREATE TABLE draft AS
SELECT n, n % 48 + 1 AS account,
  100 * (60 + 40 * (n % 4) + n * {{stride}} % 397) + iif(n % 48 >= 36, 0, n % 100) AS amount,
  iif(n % 17 = 5, 'cancelled', 'paid') AS status,
  (n - 300) * 137 + CASE WHEN n < 300 THEN -500 WHEN n < 1260 THEN 500 ELSE 1500 END AS minute
FROM series;
-- In each region, an order just before and just after each end of the quarter.
INSERT INTO draft
SELECT NULL, 5 + n,
  100 * (CASE n / 4 WHEN 0 THEN 210 WHEN 1 THEN {{first_night}} WHEN 2 THEN {{last_night}} ELSE 2950 END + 15 * (n % 4)),
  'paid', iif(n < 8, 0, 132480) + iif(n / 4 % 2 = 0, -1, 1) * (25 + 50 * (n % 4))
FROM series WHERE n < 16;
INSERT INTO draft SELECT NULL, 49 + n % 5, 100 * (150 + n * {{stride}} % 300), 'paid', 56000 + n * 211 FROM series WHERE n < 60;

CREATE TABLE numbered AS SELECT 70000 + row_number() OVER (ORDER BY minute, account) AS id, * FROM draft;
INSERT INTO orders SELECT id, account, amount, status, datetime('{{starts}}', minute || ' minutes') FROM numbered;
INSERT INTO refunds (order_id, amount_minor, status, processed_at)
SELECT id, 100 * (20 + n % 37), iif(n % 5 = 0, 'rejected', 'settled'),
  datetime('{{starts}}', minute || ' minutes', iif(n BETWEEN 240 AND 299 OR n BETWEEN 1200 AND 1259, '8 days', '2 days'))
FROM numbered WHERE n % 11 = 3 AND status = 'paid' ORDER BY id;

DROP TABLE series;
DROP TABLE draft;
DROP TABLE numbered;
