-- bloom_agg gives the same filter in every plan.
SELECT plan(89);

CREATE TABLE keys WITH (parallel_workers = 3) AS SELECT i AS key, i % 5 AS five FROM generate_series(1, 200000) i;
ANALYZE keys;

CREATE TABLE plans (plan text, settings text, node text);
INSERT INTO plans VALUES
    ('hashed', 'SET LOCAL enable_sort = off', 'HashAggregate'),
    ('sorted', 'SET LOCAL enable_hashagg = off', 'GroupAggregate'),
    ('spilling', 'SET LOCAL enable_sort = off; SET LOCAL work_mem = 64', 'HashAggregate'),
    ('parallel', 'SET LOCAL max_parallel_workers_per_gather = 3', 'Partial'),
    ('parallel and spilling', 'SET LOCAL max_parallel_workers_per_gather = 2; SET LOCAL work_mem = 64;
      SET LOCAL parallel_leader_participation = off', 'Partial');
SET max_parallel_workers_per_gather = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;

-- The query's filters in this plan.  A table is made, as a cursor would run no workers.
CREATE FUNCTION filters(query text, settings text DEFAULT '', node text DEFAULT '') RETURNS bloom[]
LANGUAGE plpgsql SET work_mem = '4MB' SET enable_sort = on SET enable_hashagg = on
SET max_parallel_workers_per_gather = 0 SET parallel_leader_participation = on AS $$
DECLARE
    explained json;
    result bloom[];
BEGIN
    EXECUTE settings;
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO explained;
    ASSERT replace(replace(explained::text, 'Hashed', 'HashAggregate'), 'Sorted', 'GroupAggregate') LIKE '%' || node || '%', explained;
    EXECUTE 'CREATE TABLE built (id, f) AS ' || query;
    result := ARRAY(SELECT f::bytea FROM built ORDER BY id);
    DROP TABLE built;
    RETURN result;
END $$;

SELECT ok(filters(query, settings, node) = serial, format('%s, %s', call, plan))
FROM unnest(ARRAY['bloom_agg(key)', 'bloom_agg(key % 1000)', 'bloom_agg(key, 0.01, 40000)',
                  'bloom_agg(key::text, 1e-4, 1e5)', $$bloom_agg(key, 0.01, NULL, 'classic')$$,
                  'bloom_agg(ROW(key, five)) FILTER (WHERE five < 3)', 'bloom_agg(key, 0.1, 50 + five) FILTER (WHERE key < 99)']) call,
    format('SELECT five, %s FROM keys GROUP BY five', call) query, filters(query) serial, plans
WHERE call NOT LIKE '%ROW%' OR node <> 'Partial';

SELECT ok(bloom_might_contain_all(f, ARRAY(SELECT key FROM keys)) AND (bloom_info(f)).error_rate <= 0.01,
          format('a capacity of %s keeps the keys and the rate, %s', capacity, plan))
FROM unnest('{1,1000,150000,199000}'::int[]) capacity, plans,
    unnest(filters(format('SELECT five < 9, bloom_agg(key, 0.01, %s) FROM keys GROUP BY 1', capacity), settings)) f;

SELECT ok(filters(query, settings, node) = filters(query), 'no rows keep the options, ' || plan)
FROM format($$SELECT 1, bloom_agg(key, 0.001, 50, 'classic') FROM keys WHERE key < 0$$) query, plans WHERE node = 'Partial';

SELECT ok(bloom_agg(key ORDER BY now()) = bloom_agg(key) AND bloom_agg(key, 0.1, 10 ORDER BY 2 + 2) = bloom_agg(key, 0.1, 10) AND
          bloom_agg(key, 0.1, 10, 'classic' ORDER BY 1 + 1, 2 + 2) = bloom_agg(key, 0.1, 10, 'classic'),
          'with no rows, ORDER BY is not taken for an option') FROM keys WHERE key < 0;

CREATE TABLE parts (key int) PARTITION BY HASH (key);
SELECT format('CREATE TABLE part%s PARTITION OF parts FOR VALUES WITH (MODULUS 80, REMAINDER %1$s)', i)
FROM generate_series(0, 79) i \gexec
INSERT INTO parts SELECT key FROM keys;
ANALYZE parts;
SET enable_partitionwise_aggregate = on;
SELECT ok(bloom_might_contain_all(f, ARRAY(SELECT key FROM keys)) AND (bloom_info(f)).error_rate <= 0.01 AND
          (capacity < 200000 OR f = (SELECT bloom_agg(key, 0.01, capacity) FROM keys)),
          format('a capacity of %s keeps the keys and the rate, partitionwise and %s', capacity, plan))
FROM unnest('{1000,5000,200000}'::int[]) capacity, plans,
    unnest(filters(format('SELECT 1, (SELECT bloom_agg(key, 0.01, %s) FROM parts)', capacity), settings, 'Partial')) f
WHERE plan IN ('sorted', 'parallel');

-- A few partitions each build a filter, as workers do.
CREATE TABLE fifths (key int, five int) PARTITION BY LIST (five);
SELECT format('CREATE TABLE fifth%s PARTITION OF fifths FOR VALUES IN (%1$s)', i) FROM generate_series(0, 4) i \gexec
INSERT INTO fifths SELECT * FROM keys WHERE key <= 50000;
ANALYZE fifths;
SELECT ok((bloom_info(f)).error_rate <= rate, format('parts past their capacity keep a rate of %s, %s', rate, kind))
FROM unnest('{0.5,0.2,0.05,1e-6}'::float8[]) rate, unnest('{blocked,classic}'::text[]) kind,
    unnest(filters(format('SELECT 1, bloom_agg(key, %s, 5000, %L) FROM fifths', rate, kind), '', 'Partial')) f;

-- Each partition reads its rows as the first of them is typed.
CREATE FUNCTION row_for(key int) RETURNS record LANGUAGE plpgsql AS $$
BEGIN
    IF satisfies_hash_partition('parts'::regclass, 80, 0, key) THEN
        RETURN ROW(key::float8);
    END IF;
    RETURN ROW(key);
END $$;
SELECT throws_ok('SELECT bloom_agg(row_for(key)) FROM parts WHERE key < 2000', '42804', NULL,
                 'parts with rows of different types are not combined');
RESET enable_partitionwise_aggregate;

CREATE TABLE collated (key text COLLATE "POSIX", kind name);
INSERT INTO collated VALUES ('a', 'blocked');
SELECT throws_ok('SELECT bloom_agg(key, 0.01, 10, kind) FROM collated', '42P22', NULL,
                 'the collation of the kind does not hide that of the keys');

SELECT ok(bloom_agg(key ORDER BY key) = bloom_agg(key ORDER BY key DESC) AND
          bloom_agg(key, 0.01, 2e5 ORDER BY key) = bloom_agg(key, 0.01, 2e5 ORDER BY key DESC),
          'row order does not matter') FROM keys;
SELECT ok(bloom_agg(key % 100) = bloom_agg(DISTINCT key % 100), 'a filter is sized to the distinct keys') FROM keys;
SELECT ok(bloom_agg(key, 0.01, 2e5) = bloom_add_all(bloom_create(0.01, 2e5), array_agg(key)),
          'the aggregate and bloom_add_all agree') FROM keys;
SELECT ok(bool_and((f @> 5) = (coalesce(five, 0) = 0)), 'grouping sets')
FROM (SELECT five, bloom_agg(key, 1e-9) AS f FROM keys GROUP BY ROLLUP (five)) s;
SELECT is(count(*) FILTER (WHERE bloom_might_contain_all(f, members) AND length(f::bytea) < 200), 66667::bigint,
          'many small groups stay small')
FROM (SELECT bloom_agg(key) AS f, array_agg(key) AS members FROM keys GROUP BY key / 3) s;

-- A window finalises one state again and again, and goes on adding to it.
SELECT is_empty(format($$
    SELECT key FROM (SELECT key, bloom_agg(key %1$s) OVER w AS f, array_agg(key) OVER w AS frame
                     FROM keys WHERE key <= 600 WINDOW w AS (ORDER BY key ROWS %2$s)) s
    WHERE NOT bloom_might_contain_all(f, frame) OR (%3$L AND f <> (SELECT bloom_agg(key %1$s) FROM unnest(frame) key))$$,
    options, frame, same_bytes), format('window of %s%s', frame, options))
FROM unnest(ARRAY['UNBOUNDED PRECEDING', '40 PRECEDING', 'BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING']) frame,
    (VALUES ('', true), (', 0.01, 600', true), (', 0.01, 10', false)) v (options, same_bytes);

SET work_mem = 64;
SELECT ok(bool_and((SELECT bloom_agg(key + outer_key) FROM keys WHERE key < 30000) @> outer_key + 7),
          'a spilling aggregate can be run again')
FROM generate_series(100000, 500000, 100000) outer_key;
SET temp_file_limit = 64;
SELECT throws_ok('SELECT bloom_agg(key) FROM keys', '53400', NULL, 'hashes past work_mem go to a file');
SELECT lives_ok('SELECT bloom_agg(key % 100) FROM keys', 'repeats do not fill the file');
