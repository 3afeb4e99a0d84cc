-- ALTER TYPE changes the hashes of a composite type.  A map then gives all pages, until VACUUM mends it.
SELECT plan(32);
\ir map_compare.psql

CREATE TYPE inside AS (a int, b int, c int);
CREATE TYPE outside AS (i inside);
CREATE TABLE t (id int, v outside, list inside[], pad padding) WITH (fillfactor = 10, autovacuum_enabled = off);
INSERT INTO t SELECT i, format('("%s")', v)::outside, ARRAY[v]
FROM generate_series(1, 20) i, LATERAL (SELECT (i, i, i)::inside AS v) v;
CREATE INDEX row_map ON t USING bloommap (v);
CREATE INDEX list_map ON t USING bloommap (list);

CREATE FUNCTION finds_all(stage text, narrows boolean) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT agrees(each_probe('t', condition), format('%s: %s', stage, condition), CASE WHEN narrows THEN 60 END)
    FROM unnest(ARRAY['t.v = p.v', 't.list @> p.list']) condition
    UNION ALL SELECT is(usable, narrows, stage || ': usable') FROM bloom_map_info('row_map')
$$;
SELECT finds_all('at first', true);

BEGIN;
ALTER TYPE inside DROP ATTRIBUTE b;
SELECT finds_all('altered in a transaction', false);
ROLLBACK;
ALTER TYPE inside RENAME ATTRIBUTE a TO first;
SELECT finds_all('rolled back, and renamed', true);

ALTER TYPE inside ADD ATTRIBUTE d int;
SELECT finds_all('with a new field', false);
INSERT INTO t SELECT id + 100, v, list FROM t WHERE id <= 3;
ALTER TYPE inside DROP ATTRIBUTE d;
SELECT finds_all('as at first, with rows from in between', false);
VACUUM t;
SELECT finds_all('vacuumed', true);

ALTER TYPE inside DROP ATTRIBUTE c;
VACUUM t;
SELECT finds_all('vacuumed straight after a change', true);

-- The fields then have the same numbers as before, in the same order, but one is on another level.
ALTER TYPE inside DROP ATTRIBUTE b;
ALTER TYPE outside ADD ATTRIBUTE b int;
SELECT finds_all('with a field moved outwards', false);
VACUUM t;
SELECT finds_all('vacuumed again', true);

-- A table's row type changes with the table.
CREATE TABLE address (street text);
CREATE TABLE people (id int, home address, pad padding) WITH (fillfactor = 10);
INSERT INTO people SELECT i, ROW(i::text)::address FROM generate_series(1, 20) i;
CREATE INDEX people_map ON people USING bloommap (home);
ALTER TABLE address ADD town text;
SELECT agrees(each_probe('people', 't.home = p.home'), 'after ALTER TABLE on the row type');
REINDEX INDEX people_map;
SELECT agrees(each_probe('people', 't.home = p.home'), 'REINDEX mends it too', 20);

CREATE INDEX ON people USING bloommap ((people));
ALTER TABLE people ADD age int;
SELECT agrees(each_probe('people', 't = p'), 'an index on whole rows, after a new column');
VACUUM people;
SELECT agrees(each_probe('people', 't = p'), 'and after VACUUM', 20);

CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE moods (id serial, m mood, pad padding) WITH (fillfactor = 10);
CREATE INDEX ON moods USING bloommap (m);
INSERT INTO moods (m) VALUES ('sad'), ('glad');
ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad';
ALTER TYPE mood RENAME VALUE 'sad' TO 'blue';
INSERT INTO moods (m) VALUES ('calm');
SELECT agrees(each_probe('moods', 't.m = p.m'), 'the values of an enum keep their hashes', 3);
