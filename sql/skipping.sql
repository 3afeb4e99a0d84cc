-- Where the planner puts a gate before a scan, and where it must not.
SET client_min_messages = warning;
CREATE TABLE events (day integer, id bigint, name text, note varchar) PARTITION BY LIST (day);
CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1);
CREATE TABLE events_2 PARTITION OF events FOR VALUES IN (2);
CREATE INDEX ON events USING bloomfilter (id);
INSERT INTO events SELECT 1 + i / 1000, i, 'Name' || i, i FROM generate_series(0, 1999) i;
ANALYZE events;

-- A connection's first query, with nothing preloaded.
\connect
EXPLAIN (COSTS OFF) SELECT * FROM events WHERE id = 7;
SET client_min_messages = warning;
SET bloomfilter.enable_skipping = off;
EXPLAIN (COSTS OFF) SELECT * FROM events WHERE id = 7;
RESET bloomfilter.enable_skipping;

-- The tables that a statement reads.
CREATE FUNCTION scanned(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || statement INTO plan;
    RETURN (SELECT coalesce(string_agg(DISTINCT node ->> 'Relation Name', ' '), 'none')
            FROM jsonb_path_query(plan, 'strict $.** ? (@."Node Type" like_regex "Scan" && @."Actual Loops" > 0)') node);
END $$;

\pset format unaligned
\pset fieldsep '  ->  '
\pset tuples_only
SET app.id = 1007;
CREATE VIEW recent WITH (security_barrier) AS SELECT * FROM events WHERE day > 0;
SELECT statement, scanned(statement) FROM unnest(ARRAY[
    'SELECT FROM events WHERE id = 7',
    'SELECT FROM events WHERE 1007::smallint = id',
    'SELECT FROM events WHERE id = -1',
    'SELECT FROM events WHERE id IN (-1, 7, NULL)',
    'SELECT FROM events WHERE id = ANY (''{{7},{1007}}'')',
    'SELECT FROM events WHERE id = current_setting(''app.id'')::bigint',
    'SELECT FROM events WHERE id = coalesce(current_setting(''app.id'')::bigint, current_setting(''app.unset'')::bigint)',
    'SELECT (SELECT name FROM events WHERE id = v.id) FROM (VALUES (-1), (7)) v (id)',
    'SELECT FROM (VALUES (-1), (7)) v (id), LATERAL (SELECT FROM events WHERE id = v.id LIMIT 1) e',
    'SELECT FROM events a JOIN events b USING (id) WHERE a.id = 7',
    'SELECT FROM recent WHERE id = 7',
    'SELECT FROM events WHERE id = 7 FOR UPDATE',
    'UPDATE events SET note = NULL WHERE id = 1007 AND name IS NULL',
    'DELETE FROM events WHERE id = -1']) statement;

-- None of these says that the key is one of some values that are safe to work out.
SELECT statement, scanned(statement) FROM unnest(ARRAY[
    'SELECT FROM events WHERE id <> 7',
    'SELECT FROM events WHERE id = 7 OR name = ''x''',
    'SELECT FROM events WHERE id = ALL (''{}'')',
    'SELECT FROM events WHERE id = 7.0',
    'SELECT FROM events WHERE id = day - 10',
    'SELECT FROM events WHERE id = -1 - random()::integer',
    'SELECT FROM events WHERE id = (SELECT -1)',
    'SELECT (SELECT 1 FROM events WHERE note = ''x'' AND id = 1 / v.n) FROM (VALUES (0), (1)) v (n)']) statement;

-- Expressions, several columns, predicates and collations.
CREATE INDEX ON events USING bloomfilter (lower(name));
CREATE INDEX ON events USING bloomfilter (day, note);
CREATE INDEX ON events USING bloomfilter (name) WHERE id < 1500;
SELECT statement, scanned(statement) FROM unnest(ARRAY[
    'SELECT FROM events WHERE lower(name) = ''name7''',
    'SELECT FROM events WHERE day IN (1, 2) AND note = ''7''',
    'SELECT FROM events WHERE note = ''7''',
    'SELECT FROM events WHERE name = ''Name7'' AND id < 1200',
    'SELECT FROM events WHERE name = ''Name7'' AND id < 1600',
    'SELECT FROM events WHERE name = ''Name7'' COLLATE "C" AND id < 1200']) statement;

-- A generic plan, through changes to the index and to the setting.
SET plan_cache_mode = force_generic_plan;
PREPARE by_id (integer) AS SELECT name FROM events WHERE id = $1;
SELECT scanned('EXECUTE by_id (7)'), scanned('EXECUTE by_id (1007)'), scanned('EXECUTE by_id (NULL)');
SET bloomfilter.enable_skipping = off;
SELECT scanned('EXECUTE by_id (7)');
RESET bloomfilter.enable_skipping;
REINDEX INDEX CONCURRENTLY events_id_idx;
SELECT scanned('EXECUTE by_id (7)');
REINDEX INDEX events_id_idx;
INSERT INTO events VALUES (2, 7, 'Second');
EXECUTE by_id (7);
BEGIN;
DROP INDEX events_id_idx;
SELECT scanned('EXECUTE by_id (8)');
ROLLBACK;

-- Another index that serves the clause keeps the table to itself.
BEGIN;
CREATE INDEX ON events_1 (id);
SELECT scanned('EXECUTE by_id (-1)');
ROLLBACK;
RESET plan_cache_mode;

-- A parallel plan.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
EXPLAIN (COSTS OFF) SELECT name FROM events_2 WHERE id = 1007;
SELECT name FROM events WHERE id = 1007;
SELECT scanned('SELECT name FROM events WHERE id = 1007');
RESET ALL;

-- Under row security, with no right on the partitions, and with none on the gate.
CREATE ROLE regress_bloom_tenant;
GRANT SELECT ON events TO regress_bloom_tenant;
ALTER TABLE events ENABLE ROW LEVEL SECURITY;
CREATE POLICY even ON events USING (id % 2 = 0);
SET ROLE regress_bloom_tenant;
SELECT id FROM events WHERE id IN (8, 9);
SELECT scanned('SELECT FROM events WHERE id = 8');
SELECT scanned('SELECT FROM events WHERE lower(name) = ''name9''');
RESET ROLE;
BEGIN;
REVOKE EXECUTE ON FUNCTION bloom_index_gate FROM PUBLIC;
SET ROLE regress_bloom_tenant;
SELECT scanned('SELECT FROM events WHERE id = 8');
ROLLBACK;

DROP VIEW recent;
DROP TABLE events;
DROP ROLE regress_bloom_tenant;
DROP FUNCTION scanned;

-- Text that cannot be hashed as UTF-8 opens the gate, and raises no error.
CREATE DATABASE regress_bloom_bytes TEMPLATE template0 ENCODING 'SQL_ASCII' LOCALE 'C';
\set home :DBNAME
\connect regress_bloom_bytes
CREATE EXTENSION bloomfilter;
CREATE TABLE words AS SELECT E'\xc3\xbc' AS word;
CREATE INDEX ON words USING bloomfilter (word);
SELECT count(*) FROM words WHERE word IN (E'\xfc', E'\xc3\xbc');
\connect :home
DROP DATABASE regress_bloom_bytes;
