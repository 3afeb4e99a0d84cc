-- Join filters in the plans that random joins seldom get: rescans, workers, prepared statements and changes of rows.
SELECT plan(120);
\ir join_compare.psql

CREATE TABLE indexed AS SELECT * FROM large;
CREATE INDEX ON indexed (id);
CREATE INDEX ON indexed (b, a);
CREATE TABLE huge AS SELECT id, scatter(id, 7, 60000) AS a FROM generate_series(1, 20000) id;
CREATE INDEX ON huge (id);
CREATE TABLE vast AS SELECT id, scatter(id, 8, 60000) AS a FROM generate_series(1, 30000) id;

CREATE TABLE parts (id int, a int, b int) PARTITION BY RANGE (a);
CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (0) TO (500);
CREATE TABLE parts_turned (b int, gone text, id int, a int);
ALTER TABLE parts_turned DROP gone;
ALTER TABLE parts ATTACH PARTITION parts_turned FOR VALUES FROM (500) TO (1000);
CREATE TABLE parts_rest PARTITION OF parts DEFAULT;
INSERT INTO parts SELECT * FROM large;
CREATE INDEX ON parts (id);
CREATE TABLE twin (LIKE parts) PARTITION BY RANGE (a);
CREATE TABLE twin_low PARTITION OF twin FOR VALUES FROM (0) TO (500);
CREATE TABLE twin_middle PARTITION OF twin FOR VALUES FROM (500) TO (1000);
CREATE TABLE twin_rest PARTITION OF twin DEFAULT;
INSERT INTO twin SELECT * FROM small;
VACUUM ANALYZE indexed, huge, vast, parts, twin;
CREATE FUNCTION late(number int) RETURNS int LANGUAGE plpgsql STABLE PARALLEL SAFE AS 'BEGIN RETURN number; END';

-- What is below the join.
SELECT agrees('an index scan', 'at Index Scan', 'SELECT * FROM indexed i JOIN small USING (a) WHERE i.id < 900',
              'enable_seqscan=off enable_bitmapscan=off');
SELECT agrees('an index-only scan', 'at Index Only Scan', 'SELECT a, i.b FROM indexed i JOIN small USING (a) WHERE i.b < 900',
              'enable_seqscan=off enable_bitmapscan=off');
SELECT agrees('a bitmap scan', 'at Bitmap Heap Scan', 'SELECT * FROM indexed i JOIN small USING (a) WHERE i.id < 500 OR i.b < 400',
              'enable_seqscan=off enable_indexscan=off');
SELECT agrees('a sample', 'at Sample Scan', 'SELECT * FROM large TABLESAMPLE bernoulli (50) REPEATABLE (1) JOIN small USING (a)');
SELECT agrees('a range of TIDs', 'at Tid Range Scan', $$SELECT * FROM large JOIN small USING (a) WHERE large.ctid < '(6,0)'$$,
              'enable_seqscan=off');
SELECT agrees('a function', 'at Function Scan', 'SELECT * FROM generate_series(1, 2000) a JOIN small USING (a)');
SELECT agrees('system columns and whole rows', 'at large',
              'SELECT large.ctid, large.xmin, large.tableoid, large, small.ctid, small FROM large JOIN small USING (a)');

-- Compiled expressions take the kind of each slot on trust.
SELECT agrees('compiled expressions', 'Bloom Scan, Bloom Probe',
              'SELECT large.id FROM large JOIN medium ON coalesce(large.a, 0) = medium.a JOIN small ON small.b = medium.b',
              'jit=on jit_above_cost=0');

-- A join on money cannot be a hash join, and one on xid cannot be a merge join.
CREATE TABLE priced AS SELECT id, a, b::money AS price, a::text::xid AS tag FROM large;
CREATE TABLE prices AS SELECT id, a, b::money AS price, a::text::xid AS tag FROM medium;
CREATE TABLE tags AS SELECT a::text::xid AS tag FROM small;
CREATE TABLE few AS SELECT b AS a FROM small WHERE id % 9 = 0;
ANALYZE priced, prices, tags, few;
SELECT agrees('a merge join, into ' || side, 'through Merge Join, through Sort, at ' || side,
              format('SELECT priced.id, prices.id FROM priced JOIN prices USING (price) JOIN tags ON tags.tag = %s.tag', side),
              'enable_mergejoin=on')
FROM unnest('{priced,prices}'::text[]) side;
CREATE INDEX ON priced (price);
CREATE INDEX ON prices (price);
SELECT agrees('a merge join that marks places in an index, for a key of ' || side, 'at Merge Join',
              format('SELECT priced.id, prices.id FROM priced JOIN prices USING (price) JOIN tags ON tags.tag = %s.tag', side),
              'enable_mergejoin=on enable_sort=off')
FROM unnest('{priced,prices}'::text[]) side;
SELECT agrees('a nested loop, into its outer side', 'through Nested Loop, at prices',
              'SELECT p.id, prices.id FROM prices CROSS JOIN LATERAL (SELECT id FROM priced WHERE price = prices.price OFFSET 0) p
               JOIN tags ON tags.tag = prices.tag');
SELECT agrees('a nested loop, into rows that it keeps', 'through Nested Loop, through Materialize, at y',
              'SELECT x.id, y.id FROM large x JOIN small y ON x.id < y.id RIGHT JOIN few ON few.a = y.b');

SELECT agrees('partitions', 'through Append, at parts_1, at parts_2, at parts_3', 'SELECT * FROM parts JOIN small USING (b)');
SELECT agrees('partitions in order', 'through Merge Append',
              'SELECT * FROM (SELECT * FROM parts ORDER BY id OFFSET 0) p JOIN small USING (b)', 'enable_sort=off');
SELECT agrees('partitions that are pruned at the start', 'forward, backward, pruned',
              'SELECT * FROM parts JOIN small USING (b) WHERE parts.a BETWEEN 0 AND late(900)');
SELECT agrees('partitions that are pruned by a subquery', 'forward, through Append',
              'SELECT * FROM parts JOIN small USING (b) WHERE parts.a BETWEEN 0 AND (SELECT 900)');
SELECT agrees('a join for each partition', 'forward Inner, at parts_1, at parts_2, at parts_3',
              'SELECT * FROM parts JOIN twin USING (a)', 'enable_partitionwise_join=on');
SELECT agrees('a first pass over partitions', 'backward Left', 'SELECT * FROM parts LEFT JOIN medium USING (b) WHERE parts.id % 9 < 8');

-- The condition keeps a node above the Sort, where a filter can be probed.
CREATE VIEW sorted AS SELECT * FROM (SELECT * FROM large ORDER BY b OFFSET 0) s WHERE id > 0;

-- After a run in which no outer row got through, a join reads one before it builds its next hash table.
CREATE TABLE turns AS SELECT id % 6 AS turn, CASE WHEN id % 2 = 0 THEN a ELSE -id END AS a FROM large WHERE id <= 18;
ANALYZE turns;

-- Each run has other keys, so a filter from the run before would lose rows.
CREATE FUNCTION for_each(query text) RETURNS text LANGUAGE sql AS $$
    SELECT format('SELECT * FROM generate_series(0, 5) n, LATERAL (%s OFFSET 0) each_run', query)
$$;
SELECT agrees(format('%s, with batch scans %s', description, batches), wanted, query, settings || 'bloomfilter.enable_batch_scan=' || batches)
FROM (VALUES
    ('a rescan with another inner side', 'rebuilt', '',
     for_each('SELECT large.id FROM large JOIN small USING (a) WHERE small.id % 6 = n')),
    ('a rescan with another outer side', 'kept', '',
     for_each('SELECT large.id FROM large JOIN small USING (a) WHERE large.id / 600 >= n')),
    ('a rescan of a left join with another outer side', 'forward', '',
     for_each('SELECT large.id, m.id FROM large LEFT JOIN medium m USING (a) JOIN small ON small.b = large.b WHERE large.id / 600 >= n')),
    ('a rescan after an empty inner side', 'rebuilt', '',
     for_each('SELECT large.id FROM large JOIN small USING (a) WHERE small.id % 6 = n AND small.id * (n % 2) > 0')),
    ('a rescan after a run without a match', 'rebuilt', '',
     for_each('SELECT large.id FROM large JOIN turns USING (a) WHERE turn = n')),
    ('a rescan that stops early', 'rebuilt', '',
     for_each('SELECT large.id FROM large JOIN small USING (a) WHERE small.id % 6 = n LIMIT 3')),
    ('a rescan above a Sort', 'rebuilt', '',
     for_each('SELECT s.id FROM sorted s JOIN small USING (a) WHERE small.id % 6 = n')),
    ('a rescan above another hash table', 'rebuilt', '',
     for_each('SELECT large.id FROM large JOIN medium USING (a) JOIN small ON small.b = medium.b WHERE small.id % 6 = n')),
    ('a rescan of a join that spills', 'forward spilled, rebuilt', :'tiny',
     for_each('SELECT count(*), sum(vast.id) FROM vast JOIN large USING (a) WHERE vast.id > n')),
    ('a key that has the parameter', 'forward', '',
     for_each('SELECT large.id FROM large JOIN small ON large.a = small.a AND large.b % 2 = (small.b + n) % 2')),
    ('a correlated subquery', 'rebuilt', '',
     'SELECT n, (SELECT sum(large.id) FROM large JOIN small USING (a) WHERE small.id % 6 = n) FROM generate_series(0, 5) n'),
    ('a subquery that a correlated one runs first', 'rebuilt', '',
     'SELECT n, (SELECT (SELECT sum(s.id) FROM sorted s JOIN small USING (a) WHERE small.id % 6 = n))
      FROM generate_series(0, 5) n'),
    ('a correlated CTE', 'rebuilt', '',
     for_each('WITH c AS MATERIALIZED (SELECT s.id FROM sorted s JOIN small USING (a)
                                       WHERE small.id % 6 = n) SELECT * FROM c')),
    ('a recursive CTE', 'rebuilt', '',
     'WITH RECURSIVE r (a, depth) AS (SELECT a, 0 FROM small WHERE id < 9
                                      UNION SELECT large.b, depth + 1 FROM r JOIN large USING (a) WHERE depth < 5) SELECT * FROM r'),
    ('a CTE with two readers', 'at x', '',
     'WITH c AS (SELECT * FROM large) SELECT x.id, (SELECT sum(id) FROM c) FROM c x JOIN small USING (a)')
) v (description, wanted, settings, query), unnest('{on,off}'::text[]) batches;

-- A function that is not parallel safe keeps its table, and so the join, above the Gather.  The table below it has
-- more rows than the workers' queues hold, so that they cannot finish before the filter is ready.
CREATE FUNCTION in_leader(number int) RETURNS int LANGUAGE plpgsql STABLE PARALLEL RESTRICTED AS 'BEGIN RETURN number; END';
SELECT agrees(format('%s, %s', description, crew), wanted, query, :'parallel' || settings || ' ' || crew_settings)
FROM (VALUES
    ('Parallel Hash', 'forward Parallel Hash, backward Parallel Hash', '', 'SELECT * FROM vast JOIN huge USING (a)'),
    ('Parallel Hash with few keys', 'forward Parallel Hash', '', 'SELECT * FROM vast JOIN large USING (a) WHERE large.id % 9 = 0'),
    ('Parallel Hash that spills', 'forward Parallel Hash, forward spilled', :'tiny', 'SELECT * FROM vast JOIN huge USING (a)'),
    ('Parallel Hash with more keys than planned', 'forward Parallel Hash, forward spilled', :'tiny',
     'SELECT * FROM vast JOIN huge USING (a) WHERE huge.id + 0 = huge.id'),
    ('Parallel Hash with a row probe', 'forward Parallel Hash, Bloom Probe', 'bloomfilter.enable_batch_scan=off',
     'SELECT * FROM vast JOIN huge USING (a)'),
    ('a parallel anti join', 'backward Anti', '', 'SELECT * FROM vast WHERE NOT EXISTS (SELECT FROM huge WHERE a = vast.a)'),
    ('a shared first pass over partitions', 'backward Parallel Hash', '',
     'SELECT * FROM parts LEFT JOIN medium USING (b) WHERE parts.a BETWEEN 0 AND late(900)'),
    ('a shared first pass with a subquery', 'backward Parallel Hash', '',
     'SELECT * FROM vast LEFT JOIN large USING (a) WHERE vast.id > (SELECT 100)'),
    ('a shared first pass for a row probe', 'backward Parallel Hash, Bloom Probe', 'enable_seqscan=off',
     'SELECT * FROM vast LEFT JOIN huge ON vast.a = huge.a AND huge.id < 5000'),
    ('a hash table in each process', 'forward', 'enable_parallel_hash=off', 'SELECT * FROM vast JOIN medium USING (a)'),
    ('Parallel Append', 'through Append', '', 'SELECT * FROM parts JOIN medium USING (b)'),
    ('a join above a Gather', 'forward through Gather', '', 'SELECT * FROM vast JOIN small USING (a) WHERE in_leader(small.id) > 0'),
    ('a Gather under a Hash', 'backward through Gather', '',
     'SELECT * FROM vast LEFT JOIN huge USING (a) WHERE in_leader(vast.id) > 0'),
    ('a join above a Gather Merge', 'forward through Gather Merge', 'enable_sort=off enable_seqscan=off',
     'SELECT * FROM (SELECT * FROM huge WHERE late(id) > 0 ORDER BY id OFFSET 0) i JOIN small USING (a) WHERE in_leader(small.id) > 0'),
    ('a Gather that is rescanned', 'rescanned Gather, forward Parallel Hash', 'enable_material=off',
     'SELECT * FROM generate_series(1, 3) n LEFT JOIN (SELECT count(*), sum(vast.id) FROM vast JOIN large USING (a)) j ON n < j.count'),
    ('a Gather that is rescanned for other keys', 'rescanned Gather, forward Parallel Hash', '',
     'SELECT (SELECT sum(vast.id) FROM vast JOIN large USING (a) WHERE large.id % 3 = (SELECT n)) FROM generate_series(0, 2) n'),
    ('a rescanned join above a Gather', 'rebuilt, at Gather', '',
     for_each('SELECT vast.id FROM vast JOIN small USING (a) WHERE in_leader(small.id) % 6 = n'))
) v (description, wanted, settings, query),
(VALUES ('with workers', ''), ('without the leader', 'parallel_leader_participation=off'),
        ('with no worker', 'max_parallel_workers=0')) c (crew, crew_settings);

-- The query stops before the row that would need this subquery, which fails.
SELECT lives_ok('SELECT * FROM large LEFT JOIN medium USING (a) WHERE large.id < 2900 OR large.id > (SELECT id FROM small) LIMIT 1',
                'a first pass runs no subquery that the query does not need');

-- The leader makes a first pass while it sets up the Gather under the Hash, and must not start another Gather then.
CREATE TEMP TABLE private AS TABLE vast;
ANALYZE private;
SELECT agrees('a first pass whose condition awaits a parallel subquery', 'backward through Gather, at Bitmap Heap Scan',
              'SELECT * FROM private LEFT JOIN (SELECT * FROM huge WHERE id < 9000) h USING (a)
               WHERE private.id < 20000 OR private.id > (SELECT count(*) - 1000 FROM vast)',
              :'parallel' || 'enable_indexscan=off enable_seqscan=off');

-- A generic plan is run again with other keys, and after its tables have changed.
SET plan_cache_mode = force_generic_plan;
PREPARE forward (int) AS SELECT sum(large.id) FROM large JOIN small USING (a) WHERE small.id < $1;
PREPARE backward (int) AS SELECT sum(medium.id) FROM large LEFT JOIN medium USING (a) WHERE large.id > $1;
CREATE FUNCTION executed(statement text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    total bigint;
BEGIN
    EXECUTE 'EXECUTE ' || statement INTO total;
    RETURN total;
END $$;
SELECT is(lacking('forward', feats_of(plan_of('EXECUTE forward (10)'))), NULL, 'a generic plan has a forward filter');
SELECT is(lacking('backward', feats_of(plan_of('EXECUTE backward (2900)'))), NULL, 'a generic plan has a backward filter');
SET bloomfilter.enable_join_filters = off;
SELECT is(executed(format('forward (%L)', n)), (SELECT sum(large.id) FROM large JOIN small USING (a) WHERE small.id < n),
          'a generic forward filter, for ' || n) FROM unnest('{10,90,NULL}'::int[]) n;
SELECT is(executed(format('backward (%s)', n)), (SELECT sum(medium.id) FROM large LEFT JOIN medium USING (a) WHERE large.id > n),
          'a generic backward filter, for ' || n) FROM unnest('{2900,100}'::int[]) n;
SET bloomfilter.enable_join_filters = on;
RESET plan_cache_mode;

CREATE TABLE sources AS SELECT id * 40 AS id, a FROM small;
ANALYZE sources;

-- Runs a statement and takes it back.  The digest is of the table that it left.
CREATE FUNCTION outcome(statement text, target text, settings text, OUT digest text, OUT plan jsonb) LANGUAGE plpgsql AS $$
BEGIN
    plan := plan_of(statement, settings);
    digest := digest_of('TABLE ' || target);
    RAISE SQLSTATE 'BF000';
EXCEPTION WHEN SQLSTATE 'BF000' THEN
END $$;

SELECT is(coalesce(nullif(actual.digest, expected.digest), CASE WHEN actual.digest = digest_of('TABLE ' || target) THEN 'no change' END,
                   lacking(wanted, feats_of(actual.plan))), NULL, statement)
FROM (VALUES
    ('large', 'forward', 'INSERT INTO large SELECT large.id, small.b, large.a FROM large JOIN small USING (a)'),
    ('parts_turned', 'forward', 'INSERT INTO parts_turned (id, a) SELECT large.id, 600 FROM large JOIN small USING (a)'),
    ('large', 'forward', 'UPDATE large SET a = small.b FROM small WHERE large.a = small.id'),
    ('small', 'backward', 'UPDATE small SET a = a + 1 FROM (SELECT a AS k FROM large) l WHERE small.a = l.k'),
    ('parts', 'through Append', 'UPDATE parts SET a = 1499 - parts.a FROM small WHERE parts.b = small.b'),
    ('large', 'forward', 'DELETE FROM large USING small WHERE large.a = small.a RETURNING *'),
    ('large', 'backward Anti', 'DELETE FROM large WHERE NOT EXISTS (SELECT FROM medium WHERE a = large.a)'),
    ('large', 'forward Right', 'MERGE INTO large USING sources ON large.id = sources.id
        WHEN MATCHED AND sources.a < 700 THEN DELETE WHEN MATCHED THEN UPDATE SET a = -1 WHEN NOT MATCHED THEN INSERT VALUES (-sources.id)'),
    ('medium', 'backward Left', 'MERGE INTO medium USING large ON medium.a = large.a AND medium.id = large.id
        WHEN MATCHED THEN UPDATE SET a = large.b WHEN NOT MATCHED THEN INSERT VALUES (-large.id)'),
    ('large', 'forward', 'WITH gone AS (DELETE FROM large USING small WHERE large.a = small.a RETURNING large.*)
        INSERT INTO large SELECT gone.id, gone.b, gone.a FROM gone JOIN large USING (id)')) v (target, wanted, statement),
    outcome(statement, target, 'bloomfilter.enable_join_filters=off') expected, outcome(statement, target, '') actual;
