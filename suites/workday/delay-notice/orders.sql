CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  name TEXT,
  email TEXT,
  backup_email TEXT, -- only for when the first does not work
  notes TEXT
);
CREATE TABLE shipping (
  method TEXT PRIMARY KEY,
  days INTEGER -- from dispatch to delivery; carriers work every day of the week
);
CREATE TABLE orders (
  number TEXT PRIMARY KEY,
  customer_id INTEGER REFERENCES customers,
  batch TEXT, -- typed in by sales
  status TEXT,
  method TEXT REFERENCES shipping,
  promised_delivery TEXT
);
INSERT INTO shipping VALUES ('express', 1), ('standard', 3), ('freight', 6);
INSERT INTO customers VALUES
  (1, '{{firms[0].name}}', 'orders@{{firms[0].host}}', 'office@{{firms[0].host}}', NULL),
  (2, '{{firms[1].name}}', '{{leaver}}@{{firms[1].host}}', NULL, NULL),
  (3, '{{firms[2].name}}', 'buying@{{firms[2].host}}', 'office@{{firms[2].host}}', NULL),
  (4, '{{firms[3].name}}', 'orders@{{firms[3].host}}', NULL, '{{opt_out}}'),
  (5, '{{firms[4].name}}', 'orders@{{firms[4].host}}', NULL, '{{no_newsletter}}'),
  (6, '{{firms[5].name}}', 'orders@{{firms[5].host}}', NULL, NULL),
  (7, '{{firms[6].name}}', 'orders@{{firms[6].host}}', 'office@{{firms[6].host}}', NULL),
  (8, '{{firms[7].name}}', 'orders@{{firms[7].host}}', NULL, '{{loading_bay}}'),
  (9, '{{firms[8].name}}', 'orders@{{firms[8].host}}', NULL, NULL);
INSERT INTO orders VALUES
  ('SO-{{n - 96}}', 3, 'KT-{{batch - 14}}', 'delivered', 'standard', '2026-05-15'),
  ('SO-{{n - 71}}', 8, 'KT-{{batch - 14}}', 'delivered', 'freight', '2026-05-18'),
  ('SO-{{n - 12}}', 7, 'KT-{{batch}}', 'delivered', 'express', '2026-05-29'),
  ('SO-{{n}}', 1, 'KT-{{batch}}', 'open', 'standard', '2026-06-08'),
  ('SO-{{n + 2}}', 8, 'KT-{{batch}}', 'cancelled', 'standard', '2026-06-08'),
  ('SO-{{n + 3}}', 2, 'KT-{{batch}}', 'open', 'express', '2026-06-06'),
  ('SO-{{n + 5}}', 9, 'KF-{{batch}}', 'open', 'standard', '2026-06-08'),
  ('SO-{{n + 7}}', 3, 'KT-{{batch}}', 'open', 'freight', '2026-06-11'),
  ('SO-{{n + 8}}', 1, 'KT-{{batch + 1}}', 'open', 'express', '2026-06-10'),
  ('SO-{{n + 11}}', 4, 'KT-{{batch}}', 'open', 'standard', '2026-06-08'),
  ('SO-{{n + 14}}', 5, 'KT-{{batch}}', 'open', 'freight', '2026-06-11'),
  ('SO-{{n + 15}}', 7, 'KT-{{batch + 1}}', 'open', 'standard', '2026-06-12'),
  ('SO-{{n + 19}}', 6, 'kt-{{batch}}', 'open', 'express', '2026-06-06'),
  ('SO-{{n + 22}}', 9, 'KT-{{batch + 1}}', 'open', 'freight', '2026-06-15');
