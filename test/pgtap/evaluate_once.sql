-- A filter that is the same for every row is computed once, and is in the plan once.
SELECT plan(31);

CREATE TABLE keys (key int) PARTITION BY HASH (key);
SELECT format('CREATE TABLE keys%s PARTITION OF keys FOR VALUES WITH (MODULUS 100, REMAINDER %1$s)', i)
FROM generate_series(0, 99) i \gexec
INSERT INTO keys SELECT generate_series(1, 10000);
CREATE TABLE few AS SELECT key, 0 AS hits FROM generate_series(1, 300) key;
ALTER TABLE few ADD PRIMARY KEY (key);
ANALYZE keys, few;
CREATE TABLE stored AS
SELECT bloom_agg(key, 1e-9, 1000, 'counting') AS small, bloom_agg(key, 0.01, 4e6) AS large FROM keys WHERE key % 100 = 0;

CREATE FUNCTION run(query text, f bloom) RETURNS bigint LANGUAGE plpgsql
AS $$DECLARE result bigint; BEGIN EXECUTE query INTO result USING f; RETURN result; END$$;
CREATE FUNCTION plan_of(query text, f bloom) RETURNS text LANGUAGE plpgsql
AS $$DECLARE plan json; BEGIN EXECUTE 'EXPLAIN (VERBOSE, FORMAT json) ' || query INTO plan USING f; RETURN plan; END$$;

CREATE TABLE queries (query text, expected bigint);
INSERT INTO queries VALUES
    ('SELECT count(*) FROM keys WHERE $1 @> key', 100),
    ('SELECT count(*) FROM keys WHERE key <@ $1', 100),
    ('SELECT count(*) FROM keys WHERE $1 && ARRAY[key]', 100),
    ('SELECT count(*) FROM keys WHERE bloom_might_contain_all($1, ARRAY[key])', 100),
    ('SELECT count(*) FROM keys WHERE (bloom_might_contain_each($1, ARRAY[key]))[1]', 100),
    ('SELECT sum(bloom_count($1, key))::bigint FROM keys', 100),
    ('SELECT count(*) FROM keys WHERE ($1 | $1) @> key', 100),
    ('SELECT count(*) FROM stored WHERE (small & $1) @> 100', 1),
    ('SELECT count(*) FROM few GROUP BY ROLLUP ($1 @> key) HAVING ($1 @> key) IS NULL', 300),
    ('SELECT max(key) FROM few WHERE $1 @> key + 1', 299),
    ('SELECT count(*) FROM (SELECT key FROM keys GROUP BY key HAVING $1 @> max(key)) s', 100),
    ('WITH c AS MATERIALIZED (SELECT key FROM keys WHERE $1 @> key) SELECT count(*) FROM c', 100),
    ('SELECT count(*) FROM (SELECT key FROM few WHERE $1 @> key EXCEPT SELECT 100) s', 2),
    ('SELECT sum((SELECT count(*) FROM few b WHERE b.key <= a.key AND $1 @> b.key)) FROM few a', 303),
    ('SELECT count(*) FROM few a, LATERAL (SELECT FROM few b WHERE b.key = a.key AND $1 @> b.key OFFSET 0) s', 3),
    ('SELECT count(*) FROM few a WHERE key < 0 OR EXISTS (SELECT FROM few b WHERE b.key = a.key AND $1 @> b.key)', 3),
    ('SELECT count(*) FROM (SELECT found FROM few, unnest(bloom_might_contain_each($1, ARRAY[key])) found) s WHERE found', 3),
    ('WITH u AS (UPDATE few SET hits = hits + 1 WHERE $1 @> key RETURNING 1) SELECT count(*) FROM u', 3);
SELECT ok(run(query, small) = expected AND plan_of(query, small) LIKE '%InitPlan%' AND
          length(plan_of(query, small)) < 3 * length(small::text) + 2e5, query)
FROM queries, stored;

SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_tuple_cost = 0;
SELECT ok(plan_of(query, small) LIKE '%Gather%' AND run(query, large) = 100, 'workers get a large filter once: ' || query)
FROM stored, unnest(ARRAY['SELECT count(*) FROM keys WHERE $1 @> key',
                          'SELECT sum(n) FROM (SELECT count(*) AS n FROM keys WHERE $1 @> key GROUP BY key % 2) s']) query;
RESET ALL;

CREATE FUNCTION backend_memory(after bigint) RETURNS numeric RETURN (SELECT sum(total_bytes) FROM pg_backend_memory_contexts);
CREATE FUNCTION memory_to_probe(f bloom) RETURNS numeric LANGUAGE plpgsql
AS $$BEGIN RETURN (SELECT backend_memory(count(*)) FROM keys WHERE f @> key) - backend_memory(0); END$$;
SELECT cmp_ok(memory_to_probe(large), '<', 6.0 * length(large::bytea), 'a variable is not copied for each partition') FROM stored;

SELECT unalike(plan_of('SELECT * FROM few WHERE $1 @> key', bloom_create(0.01, 10)), '%InitPlan%',
               'a small filter stays a constant');

CREATE FUNCTION blocked() RETURNS bloom IMMUTABLE RETURN bloom_create(1e-9, 10000) + 7;
CREATE TABLE guarded AS SELECT generate_series(1, 10000) AS key;
CREATE UNIQUE INDEX guarded_blocked ON guarded (key) WHERE blocked() @> key;
ANALYZE guarded;
SELECT alike(plan_of('SELECT * FROM guarded WHERE blocked() @> key AND key = 7', NULL), '%guarded_blocked%',
             'a partial index still matches its predicate');
SELECT lives_ok('INSERT INTO guarded VALUES (7) ON CONFLICT (key) WHERE blocked() @> key DO NOTHING',
                'and is still found for ON CONFLICT');

CREATE SEQUENCE calls;
CREATE FUNCTION counted(f bloom) RETURNS bloom STABLE LANGUAGE plpgsql AS $$BEGIN PERFORM nextval('calls'); RETURN f; END$$;
SET plan_cache_mode = force_generic_plan;
PREPARE generic (bloom) AS SELECT count(*) FROM few WHERE counted($1) @> key;
SELECT results_eq('EXECUTE generic(bloom_create() + 1)', 'VALUES (1::bigint)', 'an expression gives its filter');
SELECT results_eq('EXECUTE generic(bloom_create() + 1 + 2)', 'VALUES (2::bigint)', 'and another at the next execution');
SELECT is(currval('calls'), 2::bigint, 'it is computed once for each');
ALTER FUNCTION counted VOLATILE;
SELECT results_eq('EXECUTE generic(bloom_create() + 1)', 'VALUES (1::bigint)', 'a volatile expression gives its filter');
SELECT is(currval('calls'), 302::bigint, 'but is computed for each row');
RESET ALL;

-- A union that a join asks for again is kept, so the kept one must never outlive its operands.
CREATE TABLE pieces AS
SELECT piece, bloom_create(1e-9, capacity) + piece AS f, capacity
FROM generate_series(1, 3) piece, unnest('{10,10000}'::int[]) capacity;
SELECT is(count(*) FILTER (WHERE ((a | b) @> key, (a & b) @> key) = (key IN (i, j), key = i AND key = j)), 72::bigint,
          'kept unions and intersections follow their operands')
FROM (SELECT a.f AS a, b.f AS b, a.piece AS i, b.piece AS j, key
      FROM pieces a JOIN pieces b USING (capacity), generate_series(1, 4) key ORDER BY capacity, i, j OFFSET 0) s;
CREATE FUNCTION is_kept(united bloom) RETURNS boolean
RETURN EXISTS (SELECT FROM pg_backend_memory_contexts WHERE name = 'bloom filter result');
SELECT is(array_agg(is_kept(a.f | b.f)), '{f,t,t}', 'a union is kept from the second time')
FROM pieces a, pieces b, generate_series(1, 3)
WHERE (a.piece, a.capacity, b.piece, b.capacity) = (1, 10000, 2, 10000);
