-- Under default settings the planner takes a map where it wins, and not where it loses.
SELECT plan(120);
\ir map_compare.psql

CREATE TABLE events (id int, trace uuid, user_id int, level text, tags text[], attrs jsonb, message text)
    WITH (autovacuum_enabled = off);
CREATE INDEX grown ON events USING bloommap (trace, user_id, level, tags, attrs jsonb_ops, bloom_words(message));
INSERT INTO events
SELECT i, md5(i::text)::uuid, i % 6007, (ARRAY['info', 'debug', 'warn'])[1 + i % 3], ARRAY['env' || i % 2, 'job' || i % 9973],
       jsonb_build_object('status', 200 + i % 2, 'order', i, 'k' || i % 5003, 1), 'took ' || i % 7 || ' for req' || i
FROM generate_series(1, 30000) i;
CREATE TABLE wanted AS SELECT trace, user_id, tags[2:] AS tags FROM events WHERE id IN (5, 500, 25000);
ANALYZE events, wanted;

-- The indexes in a plan, or "none".
CREATE FUNCTION indexes_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    RETURN (SELECT coalesce(string_agg(DISTINCT name #>> '{}', ' '), 'none') FROM jsonb_path_query(plan, '$.**."Index Name"') name);
END $$;

CREATE TABLE cases (takes_map boolean, query text);
INSERT INTO cases SELECT true, 'SELECT id FROM events WHERE ' || unnest(ARRAY[
    $$trace = md5('7')::uuid$$, 'user_id = 7', 'user_id = 7::bigint', 'user_id IN (7, 8, 9)', $$level = 'fatal'$$,
    $$user_id = 7 OR trace = md5('8')::uuid$$, $$user_id = 7 AND level = 'debug'$$, 'user_id = (SELECT 7)',
    $$tags @> '{job7}'$$, $$tags @> '{env1,job7}'$$, $$tags && '{job7,job8}'$$, $$attrs @> '{"order":7}'$$,
    $$attrs @> '{"order":7,"status":201}'$$, $$attrs ? 'k7'$$, $$bloom_words(message) @> '{req7}'$$,
    $$bloom_words(message) @> '{took,req7}'$$, $$user_id = 7 OR tags @> '{job8}' OR attrs @> '{"order":9}'$$,
    'trace IN (SELECT trace FROM wanted)']);
INSERT INTO cases SELECT true, 'SELECT id FROM wanted w ' || unnest(ARRAY[
    'JOIN events USING (trace)', 'LEFT JOIN events USING (user_id)', 'JOIN events e ON e.tags @> w.tags']);
INSERT INTO cases SELECT false, 'SELECT id FROM events WHERE ' || unnest(ARRAY[
    $$level = 'info'$$, $$tags @> '{env1}'$$, $$tags @> '{}'$$, $$attrs @> '{}'$$, $$attrs @> '{"status":200}'$$,
    $$attrs ? 'status'$$, $$bloom_words(message) @> '{took}'$$, $$user_id = 7 OR level = 'info'$$,
    $$level = 'info' AND tags @> '{env1}' AND bloom_words(message) @> '{3}'$$, 'trace IS NULL',
    'trace IN (SELECT trace FROM events)']);

PREPARE by_trace (uuid) AS SELECT id FROM events WHERE trace = $1;
PREPARE by_users (int[]) AS SELECT id FROM events WHERE user_id = ANY ($1);
PREPARE by_either (int, uuid) AS SELECT id FROM events WHERE user_id = $1 OR trace = $2;
PREPARE by_tags (text[]) AS SELECT id FROM events WHERE tags @> $1;
PREPARE by_attrs (jsonb) AS SELECT id FROM events WHERE attrs @> $1;
PREPARE by_words (text[]) AS SELECT id FROM events WHERE bloom_words(message) @> $1;
PREPARE by_level (text) AS SELECT id FROM events WHERE level = $1;
SET plan_cache_mode = force_generic_plan;
INSERT INTO cases VALUES
    (true, $$EXECUTE by_trace(NULL)$$), (true, $$EXECUTE by_users('{7}')$$), (true, $$EXECUTE by_either(7, NULL)$$),
    (true, $$EXECUTE by_tags('{job7}')$$), (true, $$EXECUTE by_attrs('{"order":7}')$$),
    (true, $$EXECUTE by_words('{req7}')$$), (false, $$EXECUTE by_level('fatal')$$);

SELECT is(indexes_of(query), CASE WHEN takes_map THEN 'grown' ELSE 'none' END, 'grown: ' || query) FROM cases;
ALTER INDEX grown RENAME TO built;
REINDEX INDEX built;
SELECT is(indexes_of(query), CASE WHEN takes_map THEN 'built' ELSE 'none' END, 'built: ' || query) FROM cases;
SELECT agrees(query, 'the rows of ' || query, 40) FROM cases WHERE takes_map AND query ~ '^SELECT' AND query !~ 'fatal';

-- One generic plan serves operands that need no key, or that no row meets.
SELECT results_eq(format('EXECUTE %s(%L)', statement, operand), format('SELECT id FROM events WHERE %s ORDER BY id', rows),
                  format('generic plan: %s(%L)', statement, operand))
FROM (VALUES ('by_users', '{7,NULL,7}', 'id % 6007 = 7'), ('by_users', '{}', 'false'), ('by_users', NULL, 'false'),
             ('by_tags', '{}', 'true'), ('by_tags', '{job7}', 'id % 9973 = 7'), ('by_tags', NULL, 'false'),
             ('by_trace', md5('7'), 'id = 7')) v (statement, operand, rows);

-- Workers share the bitmap, and search the map themselves on the inner side of a join.
BEGIN;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL min_parallel_index_scan_size = 0;
SET LOCAL enable_seqscan = off;
CREATE FUNCTION plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE 'EXPLAIN (ANALYZE, COSTS off, TIMING off) ' || query;
END $$;
\set shared 'SELECT count(*), sum(id) FROM events WHERE level = ''info'' AND tags @> ''{env1}'' OR attrs ? ''k7'''
\set inner 'SELECT count(*) FROM events a JOIN events b USING (trace) WHERE a.level = ''info'''
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
SELECT matches(string_agg(line, ' '), 'Workers Launched: [1-9].*Parallel Bitmap Heap Scan.*BitmapOr', 'a parallel bitmap scan')
FROM plan_of(:'shared') line;
SELECT matches(string_agg(line, ' '), 'Workers Launched: [1-9].*Nested Loop.*Index Cond: \(trace =', 'a parallel join')
FROM plan_of(:'inner') line;
:shared \gset
SELECT is((:count::bigint, :sum::bigint), (count(*), sum(i)), 'the rows of the parallel bitmap scan')
FROM generate_series(1, 30000) i WHERE i % 6 = 3 OR i % 5003 = 7;
:inner \gset
SELECT is(:count, 10000, 'the rows of the parallel join');
COMMIT;

-- On narrow rows, the server's guess for a key that it has not seen would cover most pages.
CREATE TABLE narrow AS SELECT ARRAY[i, -1] AS ids, jsonb_build_object('id', i) AS doc FROM generate_series(1, 30000) i;
CREATE INDEX narrow_map ON narrow USING bloommap (ids, doc);
ANALYZE narrow;
PREPARE by_doc (jsonb) AS SELECT FROM narrow WHERE doc @> $1;
SELECT is(indexes_of(query), index, 'narrow rows: ' || query)
FROM (VALUES ($$SELECT FROM narrow WHERE ids && '{1,2000,3000,4000,5000,6000,7000,8000,9000,10000}'$$, 'narrow_map'),
             ($$SELECT FROM narrow WHERE ids @> '{-1,7}'$$, 'narrow_map'),
             ($$SELECT FROM narrow WHERE ids && '{-1,7}'$$, 'none'),
             ($$SELECT FROM narrow WHERE doc @> (SELECT '{"id":7}'::jsonb)$$, 'narrow_map'),
             ('EXECUTE by_doc(NULL)', 'narrow_map')) v (query, index);

-- A bitmap scan prefetches its pages, and would fail on a file that VACUUM has removed.
DELETE FROM narrow WHERE ids[1] > 27000;
VACUUM narrow;
SELECT matches(string_agg(line, ' '), 'Bitmap Index Scan on narrow_map \(actual rows=0', 'no page is past the table''s end')
FROM plan_of($$SELECT FROM narrow WHERE doc @> '{"id":30000}'$$) line;

CREATE INDEX trace_btree ON events (trace);
CREATE INDEX user_btree ON events (user_id);
SELECT is(indexes_of(query), index, 'a btree wins: ' || query)
FROM (VALUES ($$SELECT id FROM events WHERE trace = md5('7')::uuid$$, 'trace_btree'),
             ('SELECT id FROM events WHERE user_id = 7', 'user_btree'),
             ('SELECT id FROM events WHERE user_id IN (7, 8, 9)', 'user_btree'),
             ('SELECT id FROM wanted JOIN events USING (trace)', 'trace_btree'),
             ('EXECUTE by_trace(NULL)', 'trace_btree')) v (query, index);
