CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT);
CREATE TABLE subscriptions (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers,
  plan TEXT NOT NULL,
  starts_on TEXT NOT NULL,
  notice_on TEXT, -- {{notes.notice}}
  ends_on TEXT -- {{notes.ends}}
);
CREATE TABLE events (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers,
  kind TEXT NOT NULL, -- {{notes.kind}}
  at TEXT NOT NULL -- {{notes.at}}
);
CREATE TABLE metric_definitions (id INTEGER PRIMARY KEY, metric TEXT, owner TEXT, status TEXT, definition TEXT);
CREATE TABLE call_list (
  customer_id INTEGER NOT NULL REFERENCES customers,
  month TEXT NOT NULL, -- {{notes.month}}
  PRIMARY KEY (customer_id, month)
);

INSERT INTO metric_definitions (metric, owner, status, definition)
SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each('{{json(definitions)}}');

-- A customer's story follows from n, and its id and name from its place.
CREATE TABLE stories AS
WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 255)
SELECT n, 1000 + (n * {{stride}} + {{shift}}) % 256 AS id, CASE
  WHEN n < {{cancelled}} THEN 'cancelled'
  WHEN n BETWEEN 15 AND 17 THEN 'cancelled and silent'
  WHEN n >= 20 AND n < 20 + {{silent}} THEN 'silent'
  WHEN n BETWEEN 40 AND 44 THEN 'changed plan'
  WHEN n BETWEEN 45 AND 47 THEN 'dropped one of two'
  WHEN n BETWEEN 48 AND 52 THEN 'trial'
  WHEN n BETWEEN 53 AND 56 THEN 'gave notice'
  WHEN n BETWEEN 57 AND 66 THEN 'left in March'
  WHEN n BETWEEN 67 AND 70 THEN 'back on the last day'
  WHEN n BETWEEN 71 AND 76 THEN 'long dormant'
  ELSE 'steady' END AS story
FROM s;

INSERT INTO customers
SELECT stories.id, s.value || t.value, '{{json(cities)}}' ->> (n % 5)
FROM stories, json_each('{{json(stems)}}') s, json_each('{{json(trades)}}') t
WHERE s.key = (stories.id - 1000) % 16 AND t.key = (stories.id - 1000) / 16;

INSERT INTO subscriptions (customer_id, plan, starts_on, notice_on, ends_on)
SELECT id, plan, starts_on, date(ends_on, '-30 days'), ends_on FROM (
  SELECT id, iif(n % 3 = 0, 'pro', 'standard') AS plan, date('2024-06-01', (id * 37 % 560) || ' days') AS starts_on, CASE
    WHEN story IN ('cancelled', 'cancelled and silent', 'changed plan', 'dropped one of two') THEN date('2026-05-09', (n * 5 % 19) || ' days')
    WHEN story = 'gave notice' THEN date('2026-06-12', (n % 9) || ' days')
    WHEN story = 'left in March' THEN date('2026-03-09', (n % 19) || ' days') END AS ends_on
  FROM stories WHERE story != 'trial'
  UNION ALL
  SELECT id, 'enterprise', iif(story = 'changed plan', date('2026-05-10', (n * 5 % 19) || ' days'), '2026-01-15'), NULL
  FROM stories WHERE story IN ('changed plan', 'dropped one of two')
) ORDER BY starts_on;
INSERT INTO subscriptions (customer_id, plan, starts_on, ends_on)
SELECT id, 'trial', '2026-04-06', '2026-05-05' FROM stories WHERE story = 'trial';

INSERT INTO events (customer_id, kind, at)
SELECT id, kind, at FROM (
  SELECT * FROM (
    SELECT c.id, c.story, 'login' AS kind, datetime('2026-02-02 08:00', (w.n * 7 + c.n % 5) || ' days', ((c.id * 53 + w.n * 97) % 560) || ' minutes') AS at
    FROM stories c, stories w WHERE w.n < 17
  ) WHERE CASE story
    WHEN 'cancelled' THEN at < '2026-05-09'
    WHEN 'trial' THEN at BETWEEN '2026-04-06' AND '2026-05-01'
    WHEN 'left in March' THEN at < '2026-03-01'
    WHEN 'long dormant' THEN FALSE
    ELSE at < '2026-05-01' OR story NOT IN ('silent', 'cancelled and silent', 'back on the last day') END
  UNION ALL
  SELECT id, story, 'login', datetime('2026-05-31 14:00', n || ' minutes') FROM stories WHERE story = 'back on the last day'
  UNION ALL
  SELECT c.id, c.story, 'sync', datetime('2026-02-01 02:00', (w.n * 14) || ' days')
  FROM stories c, stories w WHERE w.n < 9 AND c.n % 3 = 0 AND c.story IN ('silent', 'steady', 'long dormant')
) ORDER BY at;

-- Both definitions give this list for March and nobody for April, so the past does not tell which is meant.
INSERT INTO call_list SELECT id, '2026-03' FROM stories WHERE story = 'left in March';
DROP TABLE stories;
