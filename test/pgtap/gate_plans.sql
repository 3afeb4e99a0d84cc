-- Gates in each place that a plan can have one.
SELECT plan(58);
\ir gate_compare.psql
\set nested 'enable_hashjoin=off enable_mergejoin=off '
\set merged 'enable_hashjoin=off enable_nestloop=off '
\set join_filters 'bloomfilter.enable_join_filters=on bloomfilter.debug_force_filters=on enable_nestloop=off enable_mergejoin=off '

CREATE TABLE sorted AS SELECT id, id AS a FROM generate_series(1, 5000) id;
CREATE INDEX ON sorted (a);
CREATE INDEX ON sorted USING bloomfilter (id);
ANALYZE sorted;

-- Columns.
SELECT gates_agree('whole rows and system columns', 'closed', 'SELECT p, ctid, tableoid, xmin FROM parted p WHERE a IN (10, 3000)');
SELECT gates_agree('a set-returning function', 'ProjectSet, closed', 'SELECT generate_series(1, id) FROM elder WHERE a = 30');
SELECT gates_agree('one column of a row that the scan hands on as it is', 'Bloom Gate',
                   'SELECT p.id FROM plain p LEFT JOIN keyed k ON k.id = p.a AND k.a = p.b WHERE p.a = 10');
SELECT gates_agree('the same of a row from a worker', 'Bloom Gate > Gather',
                   'SELECT p.id FROM plain p LEFT JOIN keyed k ON k.id = p.b WHERE p.a = 10',
                   :'parallel' || 'parallel_leader_participation=off');
SET app.key = 10;
SELECT gates_agree('a column that is the same expression as the key', 'closed', $$
    SELECT * FROM (SELECT a, current_setting('app.key')::int FROM parted_1
                   UNION ALL SELECT a, current_setting('app.key')::int FROM parted_3) u WHERE a = current_setting('app.key')::int$$);
PREPARE tagged (int) AS
    SELECT * FROM (SELECT a, $1 AS tag FROM parted_1 UNION ALL SELECT a, $1 FROM parted_3) u WHERE a = $1;
SELECT results_eq('EXECUTE tagged (10)', 'VALUES (10, 10)', 'or the same parameter');

-- Rescans.
PREPARE unrelated (int) AS
    SELECT (SELECT count(*) FROM plain WHERE a = $1 AND id > few.id AND b > few.a AND b <> few.b) FROM few;
SELECT results_eq('EXECUTE unrelated (-1)', 'SELECT 0::bigint FROM few', 'a closed gate, while parameters change that are not its key');
SELECT gates_agree('a subquery for the key, which depends on an outer row', 'closed',
                   'SELECT (SELECT id FROM plain WHERE a = (SELECT few.a)) FROM few');
SELECT gates_agree('a recursive query', 'WorkTable Scan, Bloom Gate', $$
    WITH RECURSIVE r (a) AS (SELECT 1 UNION ALL SELECT p.id * 100 FROM (SELECT a * 10 AS a FROM r LIMIT 1) r JOIN parted p USING (a))
    TABLE r$$);
SELECT gates_agree('min and max', 'Limit > Bloom Gate', 'SELECT min(id), max(id) FROM keyed WHERE b = (SELECT b FROM plain WHERE id = 1)',
                   'enable_seqscan=off cpu_operator_cost=0.1');
CREATE TABLE repeats AS SELECT id % 20 AS a FROM plain;
ANALYZE repeats;
SELECT gates_agree('Memoize', 'Memoize > Bloom Gate, closed', 'SELECT * FROM repeats JOIN keyed USING (a)', :'nested');
CREATE INDEX ON repeats (a);
SELECT gates_agree('a merge join that returns to a mark', 'Merge Join > Bloom Gate, Bloom Gate > Index Scan',
                   'SELECT * FROM repeats r LEFT JOIN sorted s ON s.a = r.a AND s.id IN (1, 2, 3)',
                   :'merged' || 'enable_material=off enable_sort=off');
SELECT gates_agree('pruning at run time', 'closed',
                   'SELECT (SELECT count(*) FROM parted WHERE id = few.id AND a = few.a) FROM few');
SELECT gates_agree('a nested loop for each partition', 'Append > Nested Loop, Nested Loop > Bloom Gate, closed',
                   'SELECT * FROM parted x LEFT JOIN parted y ON y.id = x.id AND y.a = x.a AND y.b = x.b WHERE x.id % 100 = 19',
                   :'nested' || 'enable_partitionwise_join=on');

-- Workers.
SELECT gates_agree('a gate above workers', 'Bloom Gate > Gather, closed', 'SELECT * FROM parted WHERE a = 10',
                   :'parallel' || 'enable_parallel_append=off');
SELECT gates_agree('a Gather that is run again', 'Bloom Gate > Gather', 'SELECT * FROM few LEFT JOIN plain ON plain.a = 10',
                   :'parallel' || 'enable_material=off');
SELECT gates_agree('gates in workers alone', 'Bloom Gate, closed', 'SELECT count(*) FROM elder WHERE a = (SELECT 10)',
                   :'parallel' || 'parallel_leader_participation=off');
CREATE FUNCTION leader_only() RETURNS int STABLE PARALLEL RESTRICTED LANGUAGE plpgsql AS $$
BEGIN
    ASSERT pg_backend_pid() = current_setting('app.leader')::int;
    RETURN 7;
END $$;
SELECT set_config('app.leader', pg_backend_pid()::text, false) AS leader \gset
SELECT gates_agree('a key of a join that no worker may work out', 'Gather',
                   'SELECT few.id, p.id FROM few JOIN parted p ON p.b = leader_only() OR p.a = few.a',
                   :'parallel' || 'parallel_leader_participation=off');
SELECT gates_agree('a gate above a Gather Merge', 'Bloom Gate > Gather Merge',
                   'WITH f AS MATERIALIZED (TABLE few LIMIT 2) SELECT s.* FROM sorted s JOIN f USING (id) ORDER BY s.a',
                   :'parallel' || :'nested' || 'enable_sort=off cpu_tuple_cost=0.1');

-- The other nodes of this extension.
CREATE TABLE wanted AS SELECT bloom_agg(id) AS f FROM few;
SELECT gates_agree('a batch scan', 'Bloom Gate > Bloom Scan, closed',
                   'SELECT * FROM parted WHERE a IN (10, 30) AND (SELECT f FROM wanted) @> id', 'bloomfilter.debug_force_filters=on');
SELECT gates_agree('a join filter that is probed a page at a time', 'Bloom Gate > Bloom Scan',
                   'SELECT * FROM plain p JOIN (SELECT min(id) AS id FROM few) f USING (id) WHERE a IN (10, 20, 30, 40)', :'join_filters');
SELECT gates_agree('and one that is probed for each row', 'Bloom Gate > Bloom Probe',
                   'SELECT * FROM plain p JOIN (SELECT min(id) AS id FROM few) f ON f.id = p.id % 7 WHERE a IN (10, 20, 30, 40)',
                   :'join_filters');

SELECT gates_agree('a first pass over a table whose gate has not opened yet', 'Bloom Gate > Seq Scan, Hash > Bloom Scan',
                   'SELECT * FROM plain p LEFT JOIN few USING (id, a) WHERE p.a IN (0, 10, 20, 30, 40, 50, 60, 70)',
                   :'join_filters');

-- Hashing a loop's keys ahead.  The first 300 rows of `asking` are all present, which turns the gate off.
\set ahead :nested 'bloomfilter.debug_force_filters=on enable_memoize=off enable_material=off '
CREATE TABLE asking AS SELECT id, CASE WHEN id <= 300 THEN id * 10 WHEN id % 7 > 0 THEN id * 2 END AS a, id::text AS note
FROM generate_series(1, 1000) id;
ANALYZE asking;
SELECT gates_agree('a lookahead, ' || kind, 'Nested Loop > Bloom Lookahead, closed', query, :'ahead' || settings) FROM (VALUES
    ('in a join', 'SELECT * FROM asking w JOIN keyed k ON k.a = w.a AND w.id > 0', 'join_collapse_limit=1'),
    ('in a left join', 'SELECT * FROM asking w LEFT JOIN keyed k USING (a)', ''),
    ('under NOT EXISTS', 'SELECT * FROM asking w WHERE NOT EXISTS (SELECT FROM keyed k WHERE k.a = w.a)', ''),
    ('planned by GEQO', 'SELECT * FROM asking w LEFT JOIN keyed k USING (a)', 'geqo_threshold=2'),
    ('in workers', 'SELECT * FROM asking w LEFT JOIN keyed k USING (a)', :'parallel'),
    ('of a function', 'SELECT * FROM generate_series(1, 500) w (a) LEFT JOIN keyed k USING (a)', ''),
    ('stopped early and run again',
     'SELECT (SELECT sum(id) FROM (SELECT k.id FROM asking w LEFT JOIN keyed k USING (a) LIMIT 400 + few.id) s) FROM few', ''))
    v (kind, query, settings);
SELECT ok(NOT 'Bloom Lookahead' = ANY (shapes_in(plan_of(
              'SELECT FROM asking w LEFT JOIN keyed k USING (a) WHERE 1 / (w.id - 3) < 9 LIMIT 1', :'ahead'))),
          'no row is read ahead whose condition could fail');

-- A gate turns off from one statement to the next, and a look-up that finds nothing turns it on.
CREATE TABLE logins AS SELECT generate_series(1, 1000) AS id;
CREATE UNIQUE INDEX logins_btree ON logins (id);
CREATE INDEX logins_filter ON logins USING bloomfilter (id) WITH (error_rate = 1e-6);
ANALYZE logins;
CREATE FUNCTION scans_for(first int, last int, OUT filter bigint, OUT btree bigint) LANGUAGE plpgsql AS $$
BEGIN
    filter := pg_stat_get_xact_numscans('logins_filter'::regclass);
    btree := pg_stat_get_xact_numscans('logins_btree'::regclass);
    FOR key IN first..last LOOP PERFORM FROM logins WHERE id = key; END LOOP;
    filter := pg_stat_get_xact_numscans('logins_filter'::regclass) - filter;
    btree := pg_stat_get_xact_numscans('logins_btree'::regclass) - btree;
END $$;
SELECT is(scans_for(1, 1000)::text, '(128,1000)', 'present keys soon stop asking the filter');
SELECT is(scans_for(-1000, -1)::text, '(999,1)', 'and only the first absent key then reads the btree');
BEGIN;
SELECT pg_stat_get_xact_numscans('logins_filter'::regclass) AS asked \gset
SELECT bloom_index_contains('logins', 7) AS found \gset
SELECT is(pg_stat_get_xact_numscans('logins_filter'::regclass) - :asked, 1::bigint, 'an exact probe asks its filter once');
COMMIT;

-- Joins to a few rows.
CREATE TABLE keys AS SELECT a FROM few;
ANALYZE keys;
SELECT gates_agree('a small side whose rows need no projection', 'Bloom Keys, closed', 'SELECT * FROM keys JOIN parted USING (a)');
CREATE FUNCTION many_keys() RETURNS SETOF int STABLE ROWS 2 LANGUAGE plpgsql AS $$
BEGIN RETURN QUERY SELECT generate_series(-1200, 30); END $$;
SELECT gates_agree('more rows than were expected, of which only the last match', 'Bloom Keys, open',
                   'SELECT * FROM many_keys() a JOIN elder USING (a)');
SELECT gates_agree('and these read many times', 'Nested Loop > Bloom Keys, open',
                   'SELECT * FROM many_keys() a JOIN elder USING (a) WHERE id % 100 < 2', :'nested' || 'enable_material=off');
SELECT gates_agree('a small side that is read many times', 'Nested Loop > Bloom Keys, closed',
                   'SELECT * FROM elder e JOIN few USING (a)', :'nested' || 'enable_material=off');
SELECT gates_agree('a key with a part that would fail', 'open',
                   $$SELECT * FROM few JOIN plain p ON p.b = coalesce(few.id, current_setting('app.unset')::int)$$);
SELECT gates_agree('a small side that depends on an outer row', 'open',
                   'SELECT (SELECT sum(p.id) FROM few JOIN elder p USING (a) WHERE few.id = o.id) FROM few o');

CREATE FUNCTION has_keys_node(query text) RETURNS boolean RETURN 'Bloom Keys' = ANY (shapes_in(plan_of(query)));
SELECT is(has_keys_node(format('%s SELECT FROM %s s (a) JOIN plain USING (a)', cte, small)), is_read, description)
FROM (VALUES
    ('', '(VALUES (1), (2))', true, 'values are read ahead'),
    ('', '(VALUES (1), (random()::int))', false, 'but not volatile ones'),
    ('', 'unnest(ARRAY[1, 2])', true, 'a function is'),
    ('', 'unnest(ARRAY[1, random()::int])', false, 'but not a volatile one'),
    ('WITH c AS MATERIALIZED (SELECT a FROM few)', 'c', true, 'a WITH query is'),
    ('WITH c AS (SELECT a FROM few WHERE random() < 2)', 'c', false, 'but not a volatile one'),
    ('WITH c AS (SELECT a FROM few FOR UPDATE)', 'c', false, 'nor one that locks rows'),
    ('', '(SELECT a FROM (SELECT a FROM few FOR UPDATE) l LIMIT 3)', false, 'nor a subquery with locks deep inside'),
    ('', '(SELECT a FROM few WHERE (SELECT random() < id + 1))', false, 'nor a table with a volatile subquery'))
    v (cte, small, is_read, description);

-- Changes of rows.
BEGIN;
SELECT is(closings_in(plan_of(statement)), 1::bigint, description) FROM (VALUES
    ('UPDATE elder e SET b = -5 FROM few WHERE e.a = few.a RETURNING e.*', 'UPDATE skips a child that lacks the keys'),
    ('SELECT FROM elder JOIN few USING (a) FOR UPDATE', 'and FOR UPDATE'),
    ('DELETE FROM elder e USING few WHERE e.a = few.a AND few.id > 1', 'and DELETE')) v (statement, description);
SELECT results_eq('SELECT id, b FROM elder WHERE id IN (1, 2)', 'VALUES (1, -5)', 'and they change the right rows');
SELECT is(closings_in(plan_of('MERGE INTO plain p USING strangers s ON p.a = s.a WHEN NOT MATCHED THEN INSERT VALUES (-1, s.a)')),
          1::bigint, 'MERGE skips a target that has none of the keys');
SELECT is(count(*), 3::bigint, 'and inserts each row') FROM plain WHERE id = -1;
SELECT lives_ok($$SELECT plan_of('UPDATE elder e SET b = -7 FROM sorted s WHERE e.id = 1 AND s.id = e.a')$$,
                'a target with children as the small side');
COMMIT;

-- The plans that the server has without gates.
CREATE TABLE uneven (part int, a int, b int) PARTITION BY LIST (part);
CREATE TABLE uneven_0 PARTITION OF uneven FOR VALUES IN (0);
CREATE TABLE uneven_1 PARTITION OF uneven FOR VALUES IN (1);
INSERT INTO uneven SELECT id % 2, id, id / 2 FROM generate_series(1, 10000) id;
CREATE INDEX ON uneven_0 (a);
CREATE INDEX ON uneven_1 (b);
CREATE INDEX ON uneven_1 USING bloomfilter (b);
ANALYZE uneven;
SELECT ok(NOT plan_of('SELECT FROM few JOIN uneven u USING (a) WHERE u.b = 10') @? 'strict $.** ? (@."Node Type" == "Seq Scan" && @.Alias != "few")',
          'one partition has an index for the join, and the other for a gated condition');

CREATE MATERIALIZED VIEW unfilled AS TABLE plain WITH NO DATA;
CREATE INDEX ON unfilled USING bloomfilter (a);
SELECT throws_ok('SELECT FROM unfilled WHERE a = -1', '55000', NULL, 'a view that was never populated is still refused');
