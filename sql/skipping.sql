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

-- Alternatives, subqueries, and joins to a few rows.
CREATE TABLE wanted (id) AS VALUES (7::bigint), (-1);
ANALYZE wanted;
EXPLAIN (COSTS OFF) SELECT name FROM wanted JOIN events USING (id);
SELECT statement, scanned(statement) FROM unnest(ARRAY[
    'SELECT FROM events WHERE id = 7 OR id = 8',
    'SELECT FROM events WHERE id = 7 OR (id = 1007 AND note IS NULL)',
    'SELECT FROM events WHERE id = (SELECT max(id) FROM wanted)',
    'SELECT FROM events WHERE id = ANY (ARRAY(SELECT id FROM wanted))',
    'SELECT FROM events WHERE id IN (SELECT id FROM wanted)',
    'SELECT FROM wanted JOIN events USING (id)',
    'SELECT FROM wanted LEFT JOIN events USING (id)',
    'SELECT FROM wanted w WHERE NOT EXISTS (SELECT FROM events WHERE id = w.id)',
    'SELECT FROM wanted w LEFT JOIN LATERAL (SELECT * FROM events WHERE id = w.id) e ON true',
    'SELECT FROM unnest(''{1007,-1}''::bigint[]) id JOIN events USING (id)',
    'DELETE FROM events e USING wanted w WHERE e.id = w.id AND w.id < 0']) statement;

-- None of these says that the key is one of some values that are safe to work out.
SELECT statement, scanned(statement) FROM unnest(ARRAY[
    'SELECT FROM events WHERE id <> 7',
    'SELECT FROM events WHERE id = 7 OR name = ''x''',
    'SELECT FROM events WHERE id = ALL (''{}'')',
    'SELECT FROM events WHERE id = 7.0',
    'SELECT FROM events WHERE id = day - 10',
    'SELECT FROM events WHERE id = -1 - random()::integer',
    'SELECT FROM events LEFT JOIN wanted USING (id)',
    'SELECT FROM events FULL JOIN wanted USING (id)',
    'SELECT FROM events e WHERE NOT EXISTS (SELECT FROM wanted WHERE id = e.id)',
    'SELECT (SELECT 1 FROM events WHERE note = ''x'' AND id = 1 / v.n) FROM (VALUES (0), (1)) v (n)']) statement;

-- Expressions, several columns, predicates and collations.
CREATE INDEX ON events USING bloomfilter (lower(name));
CREATE INDEX ON events USING bloomfilter (day, note);
CREATE INDEX ON events USING bloomfilter (name) WHERE id < 1500;
SELECT statement, scanned(statement) FROM unnest(ARRAY[
    'SELECT FROM events WHERE lower(name) = ''name7''',
    'SELECT FROM events WHERE day IN (1, 2) AND note = ''7''',
    'SELECT FROM events WHERE (day, note) IN ((1, ''7''), (2, ''8''))',
    'SELECT FROM events WHERE id = -1 OR lower(name) = ''name1007''',
    'SELECT FROM events WHERE note = ''7''',
    'SELECT FROM events WHERE name = ''Name7'' AND id < 1200',
    'SELECT FROM events WHERE name = ''Name7'' AND id < 1600',
    'SELECT FROM events WHERE name = ''Name7'' COLLATE "C" AND id < 1200']) statement;
EXPLAIN (COSTS OFF) SELECT name FROM events_1 WHERE id IN (7, 8) AND (lower(name) = 'name7' OR day = 1 AND note = '8');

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

-- Another index on the column leaves the gate in place.
BEGIN;
CREATE INDEX ON events_1 (id);
CREATE INDEX ON events_2 USING brin (id);
CREATE INDEX ON events_2 USING bloommap (id);
SELECT scanned('EXECUTE by_id (-1)');
ROLLBACK;

-- The gate comes before a unique btree.
CREATE TABLE users AS SELECT 'User' || i AS name, md5(i::text)::uuid AS token FROM generate_series(1, 3000) i;
CREATE UNIQUE INDEX ON users (lower(name));
CREATE INDEX users_filter ON users USING bloomfilter (lower(name)) WITH (error_rate = 1e-6);
CREATE INDEX ON users USING bloomfilter (token) WITH (error_rate = 1e-6);
ANALYZE users;
PREPARE by_name (text) AS SELECT name FROM users WHERE lower(name) = lower($1);
PREPARE by_token (text) AS SELECT name FROM users WHERE token = $1::uuid;
EXPLAIN (COSTS OFF) EXECUTE by_name ('USER7');
SELECT scanned('EXECUTE by_token (md5(''7''))'), scanned('EXECUTE by_token (md5(''nobody''))');

-- The totals are the server's statistics of the index, and the btree's show that it was spared.
EXECUTE by_name ('USER7');
EXECUTE by_name ('nobody');
EXECUTE by_name ('no one');
SELECT FROM pg_stat_force_next_flush();
SELECT asked, closed, pg_stat_get_numscans('users_lower_idx'::regclass) FROM bloom_indexes WHERE index_name = 'users_filter'::regclass;
RESET plan_cache_mode;

-- The lines of a plan that match, since the others differ between majors.
CREATE FUNCTION plan_lines(options text, statement text, pattern text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    line text;
BEGIN
    FOR line IN EXECUTE format('EXPLAIN (%s) %s', options, statement) LOOP
        RETURN QUERY SELECT parts[1] FROM regexp_matches(line, pattern, 'gn') parts;
    END LOOP;
END $$;

-- In a nested loop the gate is asked for each row.  If it hardly ever closes, it turns off.
CREATE TABLE tries AS
SELECT 'user' || i AS taken, CASE i % 10 WHEN 0 THEN 'user' ELSE 'free' END || i AS mostly_free FROM generate_series(1, 3000) i;
ANALYZE tries;
SET enable_hashjoin = off;
SET enable_mergejoin = off;
EXPLAIN (COSTS OFF) SELECT name FROM tries JOIN users ON lower(name) = mostly_free;
SELECT plan_lines('ANALYZE', 'SELECT name FROM tries JOIN users ON lower(name) = mostly_free', 'Asked.*');
SELECT plan_lines('ANALYZE', 'SELECT name FROM tries JOIN users ON lower(name) = taken', 'Closed.*');
SELECT count(*) FROM tries JOIN users ON lower(name) = taken;
RESET enable_hashjoin;
RESET enable_mergejoin;

-- Keys that stay the same are asked for once, however often the scan is run.
SELECT plan_lines('ANALYZE', 'SELECT (SELECT name FROM users WHERE lower(name) IN (''a'', ''b'') AND name > taken) FROM tries', 'Asked.*');
SELECT plan_lines('ANALYZE, VERBOSE, FORMAT ' || format, 'SELECT FROM users WHERE lower(name) = ''nobody''',
                  '\S*(?:users_filter|Asked|Closed|Turned.Off).*')
FROM unnest('{json,xml,yaml}'::text[]) format;

-- Over many partitions, one hashed subquery is still cheaper than a gate for each row and partition.
CREATE TABLE visits (day integer, session bigint) PARTITION BY LIST (day);
DO $$ BEGIN
    FOR day IN 0..19 LOOP EXECUTE format('CREATE TABLE visits_%s PARTITION OF visits FOR VALUES IN (%1$s)', day); END LOOP;
END $$;
INSERT INTO visits SELECT i / 500, i FROM generate_series(0, 9999) i;
CREATE INDEX ON visits USING bloomfilter (session);
ANALYZE visits;
SELECT plan_lines('COSTS OFF', 'SELECT FROM generate_series(1, 30000) i WHERE i < 0 OR EXISTS (SELECT FROM visits WHERE session = i)',
                  'hashed SubPlan|Bloom Gate');

-- A gate above the Gather starts no workers if it closes.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 1;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
EXPLAIN (COSTS OFF) SELECT name FROM events_2 WHERE id = 1007;
SELECT plan_lines('ANALYZE, COSTS OFF', 'SELECT name FROM events_2 WHERE id = -1', 'Asked.*|Gather .never executed.');
SELECT name FROM events WHERE id = 1007;
SELECT scanned('SELECT name FROM events WHERE id = 1007');
RESET ALL;

-- Under row security, and with no right on the partitions.
CREATE ROLE regress_bloom_tenant;
GRANT SELECT ON events TO regress_bloom_tenant;
ALTER TABLE events ENABLE ROW LEVEL SECURITY;
CREATE POLICY even ON events USING (id % 2 = 0);
SET ROLE regress_bloom_tenant;
SELECT id FROM events WHERE id IN (8, 9);
SELECT scanned('SELECT FROM events WHERE id = 8');
SELECT scanned('SELECT FROM events WHERE lower(name) = ''name9''');
RESET ROLE;

DROP VIEW recent;
DROP TABLE events, wanted, users, tries, visits;
DROP ROLE regress_bloom_tenant;
DROP FUNCTION scanned, plan_lines;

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
