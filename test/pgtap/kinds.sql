-- What every native kind does in SQL, from one table.
SELECT plan(104);

CREATE TABLE kinds AS SELECT kind, can_add, can_remove FROM bloom_plan(0.01, 1)
WHERE kind IN ('blocked', 'classic', 'counting', 'cuckoo', 'static');

CREATE TABLE numbers AS SELECT generate_series(1, 40000) AS n;
CREATE FUNCTION missed(f bloom, first int, last int) RETURNS bigint
RETURN (SELECT count(*) FROM generate_series(first, last) n WHERE NOT f @> n);
CREATE FUNCTION keys(first int, last int) RETURNS int[]
RETURN ARRAY(SELECT generate_series(first, last));

-- Key types
CREATE FUNCTION holds_keys(kind text, key text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    held boolean;
BEGIN
    EXECUTE format($q$
        WITH k AS (SELECT n, %s AS key FROM generate_series(1, 600) n),
             f AS (SELECT bloom_agg(key, 0.001, NULL, %L) AS f FROM k WHERE n <= 300)
        SELECT bool_and(f @> key) FILTER (WHERE n <= 300) AND count(*) FILTER (WHERE f @> key) < 306
        FROM k, f$q$, key, kind) INTO held;
    RETURN held;
END $$;
SELECT ok(bool_and(holds_keys(kind, key)), kind || ' takes keys of every family')
FROM kinds, unnest(ARRAY['n', 'n * 1.5', 'n / 7::float8', 'n::text', '(''K'' || n)::citext',
    'md5(n::text)::uuid', 'int4send(n)', 'date ''2020-01-01'' + n', 'to_timestamp(n)',
    'n * interval ''1 h''', 'inet ''10.0.0.0'' + n', 'ROW(n, n::text)']) key
GROUP BY kind;

-- Stored values
CREATE TABLE stored AS
SELECT kind, rate, (SELECT bloom_agg(n, rate, NULL, kind) FROM numbers) AS f
FROM kinds, unnest('{0.01, 1e-9}'::float8[]) rate;
SELECT is(missed(f, 1, 40000), 0::bigint, format('%s at %s misses no key', kind, rate)) FROM stored;
SELECT ok(40000 - missed(f, 40001, 80000) <= rate * 40000 * 1.15 AND (bloom_info(f)).error_rate <= rate,
    format('%s keeps %s', kind, rate)) FROM stored;
SELECT ok(abs(bloom_cardinality(f) - 40000) < 400 AND (bloom_info(f)).kind = kind,
    format('%s at %s knows its keys', kind, rate)) FROM stored;
SELECT ok(f::text::bloom = f AND f::bytea::bloom = f,
    format('%s at %s passes the validator', kind, rate)) FROM stored;
SELECT is(bloom_might_contain_each(f, keys(39000, 42000)),
    ARRAY(SELECT f @> n FROM generate_series(39000, 42000) n),
    format('%s at %s answers for an array as for its keys', kind, rate)) FROM stored;

-- A statement with one probe reads only slices of the value.
CREATE FUNCTION by_slices(which text, key int) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    found boolean;
BEGIN
    EXECUTE 'SELECT f @> $2 FROM stored WHERE kind = $1 AND rate = 1e-9' INTO found USING which, key;
    RETURN found;
END $$;
SELECT ok(bool_and(by_slices(kind, n) = (n <= 40000)), kind || ' answers from slices')
FROM kinds, generate_series(39950, 40050) n GROUP BY kind;

SELECT ok(bool_and((f @> n) = (SELECT CASE kind WHEN 'cuckoo' THEN bool_or(is_set) ELSE bool_and(is_set) END
                               FROM bloom_explain(f, n))
                   AND (NOT f @> n OR bloom_picture(f, n) ~ 'X' OR kind = 'cuckoo')),
    kind || ' explains its answers')
FROM stored, generate_series(39990, 40010) n WHERE rate = 0.01 GROUP BY kind;

-- Aggregation

SELECT ok(bool_and(f @> n AND f @> greatest(n - 20, 1) AND g @> n AND g @> 1), kind || ' works in windows')
FROM (SELECT kind, n,
          bloom_agg(n, 0.01, NULL, kind) OVER (PARTITION BY kind ORDER BY n ROWS 20 PRECEDING) AS f,
          bloom_agg(n, 0.01, 10, kind) OVER (PARTITION BY kind ORDER BY n) AS g
      FROM kinds, generate_series(1, 300) n) s
GROUP BY kind;

CREATE FUNCTION built(kind text, capacity int, workers int) RETURNS bloom
LANGUAGE plpgsql SET parallel_setup_cost = 0 SET parallel_tuple_cost = 0
SET min_parallel_table_scan_size = 0 SET work_mem = '64kB' AS $$
DECLARE
    query text := format('SELECT bloom_agg(n %% 25000, 0.01, %L, %L) FROM numbers', capacity, kind);
    plan json;
    f bloom;
BEGIN
    PERFORM set_config('max_parallel_workers_per_gather', workers::text, true);
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    ASSERT (plan::text ~ '"Partial Mode": "Partial"') = (workers > 0);
    EXECUTE query INTO f;
    RETURN f;
END $$;
CREATE TABLE builds (kind text, capacity int, serial bloom, parallel bloom);
DO $$
DECLARE
    b record;
    serial bloom;
    parallel bloom;
BEGIN
    FOR b IN SELECT kind, capacity FROM kinds, unnest('{NULL, 1000, 20000, 45000}'::int[]) capacity LOOP
        serial := built(b.kind, b.capacity, 0);
        parallel := built(b.kind, b.capacity, 3);
        INSERT INTO builds VALUES (b.kind, b.capacity, serial, parallel);
    END LOOP;
END $$;
SELECT ok(bool_and(missed(f, 0, 24999) = 0 AND (bloom_info(f)).error_rate <= 0.01),
    kind || ' holds its keys and its rate under any plan and capacity')
FROM builds, unnest(ARRAY[serial, parallel]) f GROUP BY kind;
SELECT ok(bool_and(serial = parallel), kind || ' has the same bytes under any plan')
FROM builds WHERE kind <> 'cuckoo' AND coalesce(capacity, 45000) = 45000 GROUP BY kind;

-- Keys 1 to 15000 came twice.
SELECT ok(bool_and(missed(bloom_remove_all(f, keys(0, 24999)), 1, 15000) = 0),
    kind || ' counts every row under any plan and capacity')
FROM builds JOIN kinds USING (kind), unnest(ARRAY[serial, parallel]) f WHERE can_remove GROUP BY kind;
SELECT ok(bool_and(bloom_cardinality(bloom_remove_all(f, keys(0, 24999) || keys(1, 15000))) = 0),
    kind || ' counts no row twice under any plan')
FROM builds JOIN kinds USING (kind), unnest(ARRAY[serial, parallel]) f
WHERE can_remove AND coalesce(capacity, 45000) = 45000 GROUP BY kind;

-- Combining
SET client_min_messages = error;
CREATE TABLE parts AS
SELECT kind, part, bloom_agg(n, 0.01, 5000, kind) AS f
FROM kinds, generate_series(0, 3) part, generate_series(part * 500 + 1, part * 500 + 1000) n
GROUP BY kind, part;
SELECT is(missed(bloom_union_agg(f), 1, 2500), 0::bigint, kind || ' unites') FROM parts GROUP BY kind;
SELECT is(missed(bloom_intersect_agg(f), 501, 1000), 0::bigint, kind || ' intersects')
FROM parts WHERE part < 2 GROUP BY kind;
SELECT ok(f | bloom_create(kind => kind) = f AND bloom_create(kind => kind) | f = f,
    'an empty ' || kind || ' filter is the identity') FROM parts WHERE part = 0;

-- Adding
SELECT ok(missed(f, 1, 5001) = 0 AND (bloom_info(f)).layers > 1 AND (bloom_info(f)).error_rate <= 0.01,
    kind || ' grows')
FROM kinds, LATERAL (SELECT bloom_add_all(bloom_create(0.01, 10, kind), keys(1, 5000)) + 5001 AS f) s
WHERE can_add;

-- The static kind
SELECT is(f | f, f, 'a static filter united with itself is unchanged')
FROM stored WHERE kind = 'static' AND rate = 0.01;
SELECT ok(length(bloom_agg(7, 0.01, NULL, 'static')::bytea) < 200, 'one key 100,000 times is a small static filter')
FROM generate_series(1, 100000);
