-- Where a join filter may not go, when it is ready, and what EXPLAIN says of it.  src/plan/join/README has the rules.
SELECT plan(69);
\ir join_compare.psql

CREATE TABLE huge AS SELECT id, scatter(id, 7, 60000) AS a FROM generate_series(1, 20000) id;
CREATE TABLE vast AS SELECT id, scatter(id, 8, 60000) AS a FROM generate_series(1, 30000) id;
ANALYZE huge, vast;

-- Each type of join.  A side whose rows come out without a match is never probed.
SELECT probes_only(description, places, query) FROM (VALUES
    ('an inner join probes both sides', 'large, small', 'SELECT * FROM large JOIN small USING (a)'),
    ('so does a semi join', 'large, medium', 'SELECT * FROM large WHERE a IN (SELECT a FROM medium)'),
    ('a left join probes its right side', 'small', 'SELECT * FROM large LEFT JOIN small USING (a)'),
    ('a right join probes its left side', 'large', 'SELECT * FROM large RIGHT JOIN small USING (a)'),
    ('an anti join probes what it searches', 'small', 'SELECT * FROM large WHERE NOT EXISTS (SELECT FROM small WHERE a = large.a)'),
    ('also if that is the larger side', 'large', 'SELECT * FROM small WHERE NOT EXISTS (SELECT FROM large WHERE a = small.a)'),
    ('a full join probes nothing', '', 'SELECT * FROM large FULL JOIN small USING (a)'),
    ('NOT IN probes nothing', '', 'SELECT * FROM large WHERE a NOT IN (SELECT a FROM small WHERE a IS NOT NULL)'),
    ('NOT IN sees a NULL', '', 'SELECT id, a NOT IN (SELECT a FROM small) FROM large'),
    ('a key that can fail is not computed early', '',
     'SELECT * FROM large JOIN small ON 1500 / (large.a + 1) = small.id')) v (description, places, query);

-- The lower joins have keys that get no filter, so only the upper join's filter is seen.
-- One of the few keys is 0.
CREATE TABLE few AS SELECT * FROM small WHERE id > 80;
ANALYZE few;
SELECT probes_only(description, places, format('SELECT * FROM (%s) j RIGHT JOIN few ON few.a = j.key', below))
FROM (VALUES
    ('a filter enters the kept side of a left join', 'large',
     'SELECT large.b AS key, medium.id FROM large LEFT JOIN medium ON large.a + 0 = medium.a'),
    ('and of a right join', 'medium', 'SELECT medium.b AS key, large.id FROM large RIGHT JOIN medium ON large.a + 0 = medium.a'),
    ('it stays above a side that a left join fills with NULLs', 'Hash Join',
     'SELECT coalesce(medium.b, 0) AS key, large.id FROM large LEFT JOIN medium ON large.a + 0 = medium.a'),
    ('or a right join', 'Hash Join',
     'SELECT coalesce(large.b, 0) AS key, medium.id FROM large RIGHT JOIN medium ON large.a + 0 = medium.a'),
    ('or a full join', 'Hash Join',
     'SELECT coalesce(large.b, 0) AS key, medium.id FROM large FULL JOIN medium ON large.a + 0 = medium.a'),
    ('it stays above a key from both sides', 'Hash Join',
     'SELECT coalesce(large.b, medium.b) AS key FROM large JOIN medium ON large.a + 0 = medium.a'),
    ('it stays above a LIMIT', 'Limit', 'SELECT a AS key FROM large LIMIT 2000'),
    ('and an OFFSET', 'Limit', 'SELECT a AS key FROM large OFFSET 500'),
    ('and a window', 'WindowAgg', 'SELECT a AS key, sum(id) OVER (ORDER BY id) FROM large'),
    ('and an aggregate', 'Aggregate', 'SELECT a AS key, count(*) FROM large GROUP BY a'),
    ('and grouping sets', 'Aggregate', 'SELECT a AS key, count(*) FROM large GROUP BY ROLLUP (a)'),
    ('and DISTINCT ON', 'Unique', 'SELECT DISTINCT ON (b) a AS key FROM large ORDER BY b, id')) v (description, places, below);

SELECT agrees('a key is followed through subqueries that swap columns', 'forward, at large',
              'SELECT * FROM (SELECT b AS a, a AS b FROM (SELECT id AS b, b AS id, a FROM large OFFSET 0) x WHERE id > 9 OFFSET 0) y
               JOIN small USING (a) WHERE y.b > 9');

-- A volatile function is called as often as without filters.
CREATE SEQUENCE calls;
CREATE TABLE indexed AS TABLE vast;
CREATE INDEX ON indexed (id);
VACUUM ANALYZE indexed;
CREATE FUNCTION calls_in(query text, settings text) RETURNS bigint LANGUAGE sql AS $$
    SELECT setval('calls', 1);
    SELECT digest_of(query, settings);
    SELECT nextval('calls') - 2;
$$;
SELECT is(calls_in(query, ''), nullif(calls_in(query, 'bloomfilter.enable_join_filters=off'), 0), 'as many calls ' || description)
FROM (VALUES
    ('in a scan''s condition', $$SELECT * FROM (SELECT * FROM large WHERE nextval('calls') > 0) l JOIN small USING (a)$$),
    ('on the hashed side', $$SELECT * FROM large JOIN (SELECT * FROM small WHERE nextval('calls') > 0) s USING (a)$$),
    ('in a column', $$SELECT * FROM (SELECT a, nextval('calls') FROM large) l JOIN small USING (a)$$),
    ('in a lower join', $$SELECT * FROM large JOIN medium ON large.a = medium.a AND large.id + nextval('calls') > medium.id
                          JOIN small ON small.b = large.b$$),
    ('in a subquery', $$SELECT * FROM large JOIN small USING (a) WHERE (SELECT nextval('calls') + large.id) > 0$$),
    ('in a LATERAL function', $$SELECT * FROM large CROSS JOIN generate_series(large.id, large.id + nextval('calls') * 0) g
                                JOIN small ON small.a = large.a AND small.id < g$$),
    ('in a CTE', $$WITH c AS (SELECT a, nextval('calls') FROM large) SELECT * FROM c JOIN small USING (a)$$),
    ('in another key of the join', $$SELECT * FROM large JOIN small ON large.a = small.a
                                     AND (SELECT large.b + nextval('calls') * 0) = small.b$$)) v (description, query);

-- The server takes a subquery for a key to search by, even if it is volatile.
SELECT is(calls_in(query, settings), nullif(calls_in(query, settings || ' bloomfilter.enable_join_filters=off'), 0),
          'as many calls in ' || description)
FROM (VALUES
    ('an index condition', 'indexed.*', 'indexed.id < (SELECT 2 + large.id * next * 0)::int', 'enable_bitmapscan=off'),
    ('an index-only condition', 'indexed.id', 'indexed.id < (SELECT 2 + large.id * next * 0)::int', 'enable_bitmapscan=off'),
    ('a bitmap condition', 'indexed.*', 'indexed.id < (SELECT 2 + large.id * next * 0)::int', 'enable_indexscan=off'),
    ('a TID condition', 'indexed.*', 'indexed.ctid = (SELECT large.ctid WHERE next > 0)', '')) v (description, columns, condition, scans),
    concat('enable_nestloop=on enable_memoize=off random_page_cost=0.01 ', scans) settings,
    format('SELECT %s FROM large JOIN indexed ON %s JOIN small ON small.a = large.a', columns,
           replace(condition, 'next', $$nextval('calls')$$)) query;

SELECT probes_only('nothing is probed below a row lock', '', 'SELECT * FROM (SELECT * FROM large FOR SHARE) l JOIN small USING (a)');

-- A filter has the keys of all batches.
SELECT agrees('a join that spills as planned', 'forward spilled', 'SELECT * FROM vast JOIN huge USING (a)', :'tiny');
SELECT agrees('a join that spills by surprise', 'forward spilled',
              'SELECT * FROM vast JOIN huge USING (a) WHERE huge.id + 0 = huge.id', :'tiny');
SELECT agrees('a join with no hashed row', '', 'SELECT count(*) FROM large JOIN small USING (a) WHERE small.id + 0 < 0');
SELECT agrees('a join whose hashed keys are all NULL', 'forward',
              'SELECT * FROM large RIGHT JOIN (SELECT * FROM small WHERE a IS NULL) s USING (a)');

-- The first pass reads what the query's snapshot sees, and leaves out a condition that it may not test.
BEGIN;
DECLARE early CURSOR FOR SELECT count(medium.id) FROM large LEFT JOIN medium USING (a);
SELECT count(medium.id) AS matches FROM large LEFT JOIN medium USING (a) \gset
DELETE FROM large;
FETCH early \gset
ROLLBACK;
SELECT is(:count, :matches, 'a first pass sees rows that were deleted after its cursor was opened');
SELECT agrees('a first pass with a subquery in a condition', 'backward Left',
              'SELECT * FROM large LEFT JOIN medium USING (a) WHERE large.id > (SELECT 100)');
SELECT agrees('a first pass with a guard before a condition that can fail', 'backward Left',
              'SELECT * FROM large LEFT JOIN medium USING (a) WHERE large.b <> 0 AND 3000 / large.b > 1');
SELECT probes_only('no first pass if some outer rows are from no table', '',
                   'SELECT * FROM (SELECT a FROM large UNION ALL SELECT generate_series(1, 1500)) l LEFT JOIN medium USING (a)');

-- Cursors.  Each step is a FETCH, and the steps' rows are joined.
CREATE FUNCTION walk(query text, settings text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    before text := change_settings(settings);
    step text;
    fetched record;
    trail text := '';
BEGIN
    EXECUTE 'DECLARE walker SCROLL CURSOR FOR ' || query;
    FOREACH step IN ARRAY '{5,BACKWARD 3,90,FIRST,LAST,BACKWARD 70,ABSOLUTE 40,BACKWARD ALL,ALL,ABSOLUTE 0,ALL}'::text[] LOOP
        FOR fetched IN EXECUTE format('FETCH %s FROM walker', step) LOOP
            trail := trail || fetched::text;
        END LOOP;
    END LOOP;
    EXECUTE 'CLOSE walker';
    PERFORM change_settings(before);
    RETURN md5(nullif(trail, ''));
END $$;
SELECT ok(walk(query, '') = walk(query, 'bloomfilter.enable_join_filters=off') AND 'forward' = ANY (feats_of(plan_of(query))),
          'a cursor in both directions: ' || query)
FROM (VALUES ('SELECT * FROM large JOIN small USING (a)'),
             ('SELECT * FROM large JOIN small USING (a) ORDER BY 2, 4 LIMIT 120'),
             ('SELECT large.id FROM large JOIN medium USING (a) JOIN small ON small.b = medium.b')) v (query);

BEGIN;
DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT large.id FROM large JOIN medium USING (a) JOIN small ON small.b = medium.b;
DECLARE held_forward NO SCROLL CURSOR WITH HOLD FOR SELECT large.id FROM large JOIN small USING (a);
MOVE 5 IN held;
MOVE 5 IN held_forward;
COMMIT;
SET bloomfilter.enable_join_filters = off;
MOVE ABSOLUTE 0 IN held;
SELECT results_eq('held'::refcursor, 'SELECT large.id FROM large JOIN medium USING (a) JOIN small ON small.b = medium.b',
                  'a cursor WITH HOLD is rewound at its commit');
SELECT results_eq('held_forward'::refcursor, 'SELECT large.id FROM large JOIN small USING (a) OFFSET 5', 'or goes on from where it is');
CLOSE ALL;
SET bloomfilter.enable_join_filters = on;

BEGIN;
DECLARE locker CURSOR FOR SELECT large.id FROM large JOIN small USING (a) FOR UPDATE OF large;
MOVE 100 IN locker;
FETCH locker \gset fetched_
UPDATE large SET b = -1 WHERE CURRENT OF locker RETURNING id \gset updated_
ROLLBACK;
SELECT is(:updated_id, :fetched_id, 'WHERE CURRENT OF a join');

-- A late worker.  It waits above the join until the leader, having built the whole hash table, sleeps at an outer
-- row.  The leader sleeps until the worker has read the rest of the outer side and left.
SELECT set_config('test.leader', pg_backend_pid()::text, false) \gset
CREATE FUNCTION await(condition text, sleeps boolean) RETURNS boolean LANGUAGE plpgsql PARALLEL SAFE AS $$
DECLARE
    is_met boolean;
BEGIN
    LOOP
        PERFORM pg_stat_clear_snapshot();
        EXECUTE format('SELECT %s FROM pg_stat_activity WHERE $1 IN (pid, leader_pid)', condition)
        INTO is_met USING current_setting('test.leader')::int;
        EXIT WHEN is_met;
        PERFORM pg_sleep(0.001) WHERE sleeps;
    END LOOP;
    RETURN true;
END $$;
CREATE FUNCTION at_start() RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF pg_backend_pid() = current_setting('test.leader')::int THEN
        RETURN await('count(*) = 2', sleeps => false);
    END IF;
    RETURN await($q$bool_or(pid = $1 AND wait_event = 'PgSleep')$q$, sleeps => true);
END $$;
CREATE FUNCTION at_row(id int) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1 AS $$
BEGIN
    RETURN pg_backend_pid() <> current_setting('test.leader')::int OR await('count(*) = 1', sleeps => true);
END $$;

SET statement_timeout = '60s';
CREATE TABLE late AS
SELECT keys, problem, plan
FROM (VALUES ('a list of keys', 'large', ''), ('bits', 'large', 'work_mem=256kB hash_mem_multiplier=1')) v (keys, hashed, settings),
     compare(format('SELECT vast.id FROM vast JOIN %s USING (a) WHERE at_start() AND at_row(vast.id)', hashed),
             :'parallel' || 'max_parallel_workers_per_gather=1 ' || settings);
SELECT is(coalesce(problem, lacking('forward Parallel Hash', feats_of(plan))), NULL, 'a late worker, and ' || keys) FROM late;
SELECT ok(NOT jsonb_path_exists(plan, '$.** ? (@."Node Type" == "Hash").Workers[*] ? (@."Actual Rows" > 0)')
          AND (SELECT removed > 20000 FROM probes_of(plan) WHERE place = 'vast'),
          'it hashed no row, and removed many with ' || keys) FROM late;

-- Here the leader sleeps at a row of the hashed side, until the worker has shared the keys of the rest.  One of them
-- has so few keys that they are still a list.
CREATE FUNCTION at_key(is_far boolean) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1 AS $$
BEGIN
    RETURN NOT is_far OR pg_backend_pid() <> current_setting('test.leader')::int
           OR await($q$bool_or(wait_event LIKE 'Hash%')$q$, sleeps => true);
END $$;
SELECT agrees(description, 'forward Parallel Hash',
              format('SELECT vast.id FROM vast JOIN huge USING (a) WHERE at_start() AND at_key(huge.id >= %s) IS NOT NULL', pause),
              :'parallel' || 'max_parallel_workers_per_gather=1 work_mem=1MB hash_mem_multiplier=1')
FROM (VALUES ('a list is added to shared bits', 1), ('bits take in a shared list', 19000)) v (description, pause);
RESET statement_timeout;

-- EXPLAIN.
CREATE FUNCTION explained(options text, query text, settings text DEFAULT '') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    before text := change_settings(settings);
    line text;
    lines text := '';
BEGIN
    FOR line IN EXECUTE format('EXPLAIN (%s) %s', options, query) LOOP
        lines := lines || line || ' ';
    END LOOP;
    PERFORM change_settings(before);
    RETURN regexp_replace(lines, '\s+', ' ', 'g');
END $$;

-- Workers alone read the table, and only once the filter is ready, so their counts must add up to its rows.
SELECT matches(explained('ANALYZE, FORMAT ' || format, 'SELECT count(*) FROM vast JOIN large USING (a)',
                         :'parallel' || 'parallel_leader_participation=off'), pattern, 'the workers'' counts in ' || format)
FROM (VALUES
    ('text', 'Probe Bloom Filter \d: vast.a Size: \d+kB Rows Probed: 30000 Rows Removed: 29\d{3} Turned Off: false'),
    ('json', '"Keys": \["vast.a"\], "Size": \d+, "Rows Probed": 30000, "Rows Removed": 29\d{3}, "Turned Off": false'),
    ('yaml', 'Keys: - "vast.a" Size: \d+ Rows Probed: 30000 Rows Removed: 29\d{3} Turned Off: false'),
    ('xml', '<Item>vast.a</Item> </Keys> <Size>\d+</Size> <Rows-Probed>30000</Rows-Probed> <Rows-Removed>29\d{3}</Rows-Removed> '
            '<Turned-Off>false</Turned-Off> </Bloom-Filter> </Bloom-Filters>')) v (format, pattern);
SELECT ok(plan ~ 'Probe Bloom Filter \d: large.a' AND plan !~ 'Rows Probed', 'without ANALYZE there are filters and no counts')
FROM explained('VERBOSE', 'SELECT * FROM large JOIN small USING (a)') plan;

-- Other kinds of table.
CREATE ACCESS METHOD also_heap TYPE TABLE HANDLER heap_tableam_handler;
CREATE TABLE renamed USING also_heap AS TABLE large;
ANALYZE renamed;
SELECT agrees('a heap under another name', 'Bloom Scan, at renamed', 'SELECT * FROM renamed JOIN small USING (a)');
SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'file_fdw') AS has_file_fdw \gset
\if :has_file_fdw
CREATE EXTENSION file_fdw;
CREATE SERVER programs FOREIGN DATA WRAPPER file_fdw;
CREATE FOREIGN TABLE numbers (a int) SERVER programs OPTIONS (program 'seq 2000');
SELECT probes_only('a foreign table is left alone', '', 'SELECT * FROM numbers RIGHT JOIN few USING (a)');
SELECT probes_only('no first pass if some outer rows are from one', '',
                   'SELECT * FROM (SELECT a FROM large UNION ALL TABLE numbers) l LEFT JOIN medium USING (a)');
\else
SELECT skip('the server has no file_fdw', 2);
\endif

-- From here on, filters are chosen and judged as they are for users.
SET bloomfilter.debug_force_filters = off;

CREATE TABLE matching_first AS SELECT CASE WHEN id <= 10000 THEN id % 100 + 1 ELSE id END AS id FROM generate_series(1, 150000) id;
CREATE TABLE all_matching AS SELECT id % 100 + 1 AS id FROM generate_series(1, 50000) id;
ANALYZE matching_first, all_matching;
SELECT ok(problem IS NULL AND turned_off AND removed > 50000 AND probed < 140000,
          'a filter turns off, and comes on again where rows no longer match')
FROM compare('SELECT * FROM matching_first JOIN small USING (id)', ''), probes_of(plan) WHERE place = 'matching_first';
SELECT ok(problem IS NULL AND (SELECT coalesce(sum(probed), 0) < 10000 FROM probes_of(plan)), 'few rows are probed if all match')
FROM compare('SELECT * FROM all_matching JOIN small USING (id)', '');
SELECT probes_only('a small join gets no filter', '', 'SELECT * FROM medium JOIN small USING (a)');

-- The hash table has room for its rows, but not for the filter as well.
\set surprise 'SELECT count(*) FROM vast RIGHT JOIN huge USING (a) WHERE huge.id + 0 = huge.id'
CREATE FUNCTION hash_of(plan jsonb) RETURNS jsonb LANGUAGE sql AS $$ SELECT node FROM nodes_of(plan) WHERE name = 'Hash' $$;
SELECT (hash_of(plan_of(:'surprise', 'bloomfilter.enable_join_filters=off')) -> 'Peak Memory Usage')::int + 20 AS room \gset
SELECT format('work_mem=%skB hash_mem_multiplier=1 ', :room) AS snug \gset
SELECT is(hash_of(plan_of(:'surprise', :'snug' || 'bloomfilter.enable_join_filters=off')) -> 'Hash Batches', '1', 'a hash table just fits');
SELECT ok((hash_of(plan) -> 'Hash Batches')::int > 1 AND kilobytes BETWEEN 20 AND :room / 4 + 1
          AND (hash_of(plan) -> 'Peak Memory Usage')::int + kilobytes <= :room + 2, 'with a filter it spills, and both stay in the limit')
FROM plan_of(:'surprise', :'snug' || 'bloomfilter.debug_force_filters=on') plan, probes_of(plan) WHERE place = 'vast';
