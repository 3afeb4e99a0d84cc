-- A map finds the strings that a nondeterministic collation calls equal.
SELECT plan(27);
SELECT EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i' AND collname = 'und-x-icu') AS has_icu \gset
\if :has_icu
\ir map_compare.psql

CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1-ka-shifted', deterministic = false);
CREATE COLLATION ordered (provider = icu, locale = 'und-u-ks-level1');
CREATE DOMAIN loose_text AS text COLLATE loose;
CREATE TYPE labelled AS (n integer, label text COLLATE loose);
CREATE TYPE loose_range AS RANGE (subtype = text, collation = loose);

CREATE TABLE strings (
    id serial, t text COLLATE loose, v varchar(80) COLLATE loose, c char(9) COLLATE loose, n name COLLATE loose,
    d loose_text, ts text[] COLLATE loose, ns name[] COLLATE loose, ds loose_text[], l labelled, ls labelled[],
    r loose_range, plain text, o text COLLATE ordered, pad padding) WITH (fillfactor = 10);
PREPARE fill AS
INSERT INTO strings (t, v, c, n, d, ts, ns, ds, l, ls, r, plain, o)
SELECT s, s, left(s, 9), s, s, ARRAY[s], ARRAY[s], ARRAY[s], (1, s)::labelled, ARRAY[(1, s)::labelled],
       loose_range(s, NULL), s, s
FROM unnest(ARRAY['', ' ', '-', 'e', 'E', 'é', U&'e\0301', 'e ', 'ss', 'ß', 'S-S', 'a', U&'\FF21', 'z',
                  'a' || repeat('-', 70), repeat('b', 70), repeat('B', 63)]) s;
EXECUTE fill;
CREATE INDEX ON strings USING bloommap (t, v, c, n, d, ts, ns, ds, l, ls, r, plain COLLATE loose, o);
EXECUTE fill;

-- Of 34 rows, no more than 10 equal any one.
SELECT agrees(each_probe('strings', condition), condition, 34 * 10)
FROM unnest(ARRAY['t.t = p.t', 't.v = p.v', 't.c = p.c', 't.n = p.n', 't.d = p.d', 't.t = p.n', 't.n = p.t',
                  't.n = ANY (p.ts)', 't.t = ANY (p.ns)', 't.ts @> p.ts', 't.ts = p.ts', 't.ns && p.ns', 't.ds @> p.ds',
                  't.l = p.l', 't.ls @> p.ls', 't.r = p.r', 't.plain = p.plain COLLATE loose', 't.o = p.o']) condition;
SELECT is((compare($$SELECT id FROM strings WHERE t = 'E'$$)).rows, 10::bigint, 'the collation does join these strings');

SELECT alike((compare(query)).problem, 'no map was used%', 'a map does not serve another collation: ' || query)
FROM unnest(ARRAY[$$SELECT id FROM strings WHERE o = 'E' COLLATE loose$$,
                  $$SELECT id FROM strings WHERE plain = 'E'$$]) query;

-- The server hashes a name inside a row or range by its bytes.
CREATE TYPE named AS (label name COLLATE loose);
CREATE TYPE name_range AS RANGE (subtype = name, collation = loose);
CREATE DOMAIN names AS name[] COLLATE loose;
CREATE TABLE nested (a named, b named[], c name_range, d name_multirange, e names[]);
SELECT throws_ok(format('CREATE INDEX ON nested USING bloommap (%s)', attname), '0A000',
                 'a bloommap index cannot hash a nested name with a nondeterministic collation',
                 'refused: ' || atttypid::regtype)
FROM pg_attribute WHERE attrelid = 'nested'::regclass AND attnum > 0;

-- A change of collation must not keep the old hashes.
CREATE TABLE changed (id serial, t text, pad padding) WITH (fillfactor = 10);
INSERT INTO changed (t) VALUES ('a'), ('A'), ('b');
CREATE INDEX ON changed USING bloommap (t);
ALTER TABLE changed ALTER t TYPE text COLLATE loose;
SELECT agrees(each_probe('changed', 't.t = p.t'), 'after ALTER COLUMN to such a collation', 5);
\else
SELECT skip('this server has no ICU', 27);
\endif
