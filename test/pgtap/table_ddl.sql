-- Whatever is done to a filter table, it answers rightly or refuses.
SELECT plan(49);
SET client_min_messages = error;

SELECT FROM bloom_table_create('seen', 'integer', 1e-9, 500);
CREATE FUNCTION keys(first integer, last integer) RETURNS integer[] RETURN ARRAY(SELECT generate_series(first, last));
CREATE FUNCTION trues(answers boolean[]) RETURNS integer RETURN cardinality(array_positions(answers, true));
SELECT FROM bloom_table_add_each('seen', keys(1, 1000));

-- What a probe and an add give after a change, which is then undone.
CREATE FUNCTION after(change text, target text DEFAULT 'seen') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    outcome text;
BEGIN
    EXECUTE change;
    BEGIN
        outcome := trues(bloom_table_might_contain_each(target, keys(1, 2000)));
    EXCEPTION WHEN OTHERS THEN
        outcome := SQLSTATE;
    END;
    BEGIN
        outcome := outcome || ' ' || trues(bloom_table_add_each(target, keys(1, 2000)));
        ASSERT trues(bloom_table_might_contain_each(target, keys(1, 3000))) = 2000;
    EXCEPTION WHEN OTHERS THEN
        outcome := outcome || ' ' || SQLSTATE;
    END;
    RAISE SQLSTATE 'UNDO0';
EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
    RETURN outcome;
END $$;

SELECT pg_get_constraintdef(oid) AS own_check FROM pg_constraint WHERE conname = 'bloom_table' \gset
SELECT is(after(change), outcome, change || ' gives ' || outcome)
FROM (VALUES
    ('1000 1000', ARRAY[
        'ALTER TABLE seen RENAME id TO "Row"; ALTER TABLE seen RENAME CONSTRAINT bloom_table TO other',
        'ALTER TABLE seen ADD note text NOT NULL DEFAULT ''x''; ALTER TABLE seen DROP note',
        'ALTER TABLE seen DROP CONSTRAINT seen_pkey, ADD PRIMARY KEY (id) INCLUDE (fingerprints)',
        'ALTER TABLE seen ALTER fingerprints SET STORAGE plain, SET (fillfactor = 100); UPDATE seen SET id = id',
        'CLUSTER seen USING seen_pkey',
        'CREATE SCHEMA moved; ALTER EXTENSION bloomfilter SET SCHEMA moved; SET LOCAL search_path = public, moved',
        'CREATE TRIGGER t AFTER DELETE ON seen EXECUTE FUNCTION suppress_redundant_updates_trigger()',
        'CREATE PUBLICATION p FOR TABLE seen']),
    ('0 2000', ARRAY['TRUNCATE seen', 'DELETE FROM seen']),
    ('1000 0A000', ARRAY[
        'CREATE TRIGGER t AFTER INSERT ON seen EXECUTE FUNCTION suppress_redundant_updates_trigger()',
        'CREATE TABLE notes (id bigint REFERENCES seen)',
        'CREATE RULE r AS ON UPDATE TO seen DO INSTEAD NOTHING',
        'ALTER TABLE seen ADD CHECK (id >= 0)',
        'ALTER TABLE seen ADD UNIQUE (fingerprints) DEFERRABLE']),
    ('1000 55000', ARRAY['ALTER TABLE seen REPLICA IDENTITY NOTHING; CREATE PUBLICATION p FOR TABLE seen']),
    ('0 23505', ARRAY['TRUNCATE seen; CREATE UNIQUE INDEX ON seen ((1))']),
    ('55000 55000', ARRAY[
        'ALTER TABLE seen ADD note text',
        'ALTER TABLE seen DROP CONSTRAINT seen_pkey',
        'ALTER TABLE seen DROP CONSTRAINT seen_pkey, ADD PRIMARY KEY (fingerprints)',
        'ALTER TABLE seen DROP CONSTRAINT seen_pkey, ADD PRIMARY KEY (id) DEFERRABLE',
        'ALTER TABLE seen DROP CONSTRAINT bloom_table, ADD ' || :'own_check' || ' NOT VALID',
        'ALTER TABLE seen SET UNLOGGED',
        'CREATE TABLE child () INHERITS (seen)',
        'CREATE TABLE parent (); ALTER TABLE seen INHERIT parent',
        'CREATE TABLE parent (LIKE seen) PARTITION BY RANGE (id); ALTER TABLE parent ATTACH PARTITION seen DEFAULT']),
    ('42809 42809', ARRAY[
        'ALTER TABLE seen DROP CONSTRAINT bloom_table',
        'ALTER TABLE seen DROP fingerprints',
        'TRUNCATE seen; ALTER TABLE seen ALTER id TYPE integer']),
    ('XX001 XX001', ARRAY[
        'DELETE FROM seen WHERE id = 0',
        'DELETE FROM seen WHERE id = (SELECT max(id) FROM seen)'])) outcomes (outcome, changes), unnest(changes) change;

SELECT is(after('CREATE TABLE copy (LIKE seen INCLUDING ALL); INSERT INTO copy TABLE seen', 'copy'), '1000 1000',
          'a copy is a filter table');
SELECT is(after('CREATE VIEW shown AS TABLE seen', 'shown'), '42809 42809', 'a view of one is not');
SELECT is(after('CREATE TABLE parted (LIKE seen INCLUDING ALL) PARTITION BY HASH (id)', 'parted'), '55000 55000',
          'nor is a partitioned table');
SELECT throws_ok($$SELECT bloom_table_create('other', 'integer', 1e-9, 501); INSERT INTO other TABLE seen$$, '23514', NULL,
                 'rows do not go into a table with other settings');
SELECT throws_ok('UPDATE seen SET id = id + 1', '23514', NULL, 'nor can they be moved');

-- The catalog is changed here, to stand for damage that the constraint cannot see.
SELECT is(after($$
    UPDATE pg_constraint SET conrelid = 'pg_am'::regclass WHERE conname = 'bloom_table';
    UPDATE pg_class SET relchecks = 0 WHERE relname = 'seen';
    UPDATE seen SET fingerprints = set_bit(fingerprints, 99, 1 - get_bit(fingerprints, 99));
    UPDATE pg_constraint SET conrelid = 'seen'::regclass WHERE conname = 'bloom_table';
    UPDATE pg_class SET relchecks = 1 WHERE relname = 'seen'$$), 'XX001 XX001', 'a damaged row is an error');

CREATE INDEX ON seen USING brin (sha256(fingerprints));
SELECT FROM bloom_table_add_each('seen', keys(1, 2000));
SET enable_seqscan = off;
SELECT is((SELECT count(*) FROM seen a WHERE EXISTS (SELECT FROM seen WHERE sha256(fingerprints) = sha256(a.fingerprints) OFFSET 0)),
          (SELECT count(*) FROM seen), 'a BRIN index is kept up');
DROP INDEX seen_sha256_idx;
CREATE UNIQUE INDEX ON seen (sha256(fingerprints));
SELECT FROM bloom_table_add_each('seen', keys(1, 3000));
SELECT is((SELECT count(*) FROM seen a WHERE EXISTS (SELECT FROM seen WHERE sha256(fingerprints) = sha256(a.fingerprints) OFFSET 0)),
          (SELECT count(*) FROM seen), 'so is a btree');
RESET enable_seqscan;

-- This session remembers where the rows were.
REINDEX TABLE CONCURRENTLY seen;
VACUUM FULL seen;
SELECT is(trues(bloom_table_add_each('seen', keys(1, 4000))), 1000, 'keys outlast REINDEX CONCURRENTLY and VACUUM FULL');
DELETE FROM seen;
VACUUM seen;
SELECT is(trues(bloom_table_add_each('seen', keys(1, 4000))), 4000, 'a table that VACUUM has cut short is used again');

-- Names.
CREATE SCHEMA "Odd; 'one'";
CREATE SCHEMA planted;
CREATE DOMAIN planted.int8 AS text;
CREATE DOMAIN planted.bytea AS text;
CREATE FUNCTION planted.bloom_table_row_is_valid(bigint, bytea, bytea) RETURNS boolean RETURN false;
CREATE TYPE "it's" AS ("a'b" integer);
BEGIN;
SET LOCAL search_path = planted, pg_catalog;
SET LOCAL standard_conforming_strings = off;
SELECT public.bloom_table_add(public.bloom_table_create($$ "Odd; 'one'" . "a""b\"  $$, $$public."it's"$$), ROW(1)) AND
       public.bloom_table_add(public.bloom_table_create('Plain', 'text'), 'a') AS added \gset
COMMIT;
SELECT ok(:'added' AND bloom_table_might_contain($$"Odd; 'one'"."a""b\"$$, ROW(1)) AND bloom_table_might_contain('planted.plain', 'a'),
          'names are quoted, and the search path only picks the schema');
SELECT ok(bloom_table_add(bloom_table_create(repeat('n', 70), 'text'), 'a') AND NOT bloom_table_add(repeat('n', 70), 'a'),
          'a long name is cut as SQL cuts it');

SELECT FROM bloom_table_create('pg_temp.own', 'integer', 1e-9);
BEGIN READ ONLY;
SELECT trues(bloom_table_add_each('own', keys(1, 500))) + trues(bloom_table_add_each('own', keys(1, 600))) AS added \gset
COMMIT;
SELECT is(:added, 600, 'a temporary one takes keys in a read-only transaction');
SELECT throws_ok(format($$SELECT bloom_table_create('t', 'text', expire_after => %L)$$, span), '22023', NULL, span || ' is refused')
FROM unnest('{-1 day,1 day -24 hours,2147483647 days,2000000000 hours,1 year}'::text[]) span;
