-- Probes give one answer however the filter is stored and whichever path reads it.
SELECT plan(34);

CREATE TABLE keys AS SELECT i AS key FROM generate_series(1, 300000) i;
CREATE TABLE stored AS
SELECT 'one layer' AS name, bloom_agg(key, 0.01, 2000000) AS f FROM keys WHERE key % 2 = 0
UNION ALL SELECT 'four blocks', bloom_agg(key, 1e-9) FROM keys WHERE key % 2 = 0
UNION ALL SELECT 'classic', bloom_agg(key, 0.01, NULL, 'classic') FROM keys WHERE key % 2 = 0
UNION ALL SELECT 'grown', bloom_add_all(bloom_create(0.01, 10), array_agg(key)) FROM keys WHERE key % 2 = 0;

CREATE TABLE compressed (name text, f bloom);
ALTER TABLE compressed ALTER f SET STORAGE extended;
INSERT INTO compressed
SELECT capacity, bloom_agg(key, 0.01, capacity) FROM keys, unnest('{10000,1000000}'::int[]) capacity
WHERE key % 2 = 0 AND key <= capacity / 100 GROUP BY capacity;
SELECT is(count(pg_column_compression(f)), 2::bigint, 'the compressed filters are compressed') FROM compressed;

CREATE VIEW filters AS TABLE stored UNION ALL TABLE compressed;
CREATE TABLE expected AS
SELECT name, bloom_might_contain_each(f::bytea::bloom, ARRAY(SELECT key FROM keys ORDER BY key)) AS answers FROM filters;

SELECT is((SELECT array_agg(f @> key ORDER BY key) FROM keys) = answers, true, name || ': a probe for each row')
FROM filters JOIN expected USING (name);
SELECT is(bloom_might_contain_each(f, ARRAY(SELECT generate_series(1, 5))), answers[1:5], name || ': a short array')
FROM filters JOIN expected USING (name);
SELECT ok((SELECT count(*) FROM keys WHERE key % 2 = 0 AND f @> key) = 150000 AND NOT bloom_might_contain_all(f, '{1,3,5}'::int[]),
          name || ': no key is missed, and others are ruled out')
FROM stored;

-- Each call is a statement of its own, so reads slices.
CREATE FUNCTION probe_once(filter text, key int) RETURNS boolean LANGUAGE plpgsql
AS $$BEGIN RETURN (SELECT f @> key FROM filters WHERE name = filter); END$$;
SELECT is(ARRAY(SELECT probe_once(name, key) FROM generate_series(1, 500) key), answers[1:500], name || ': slices')
FROM expected;

CREATE FUNCTION alternate(memory text) RETURNS text LANGUAGE sql AS $$
    SELECT set_config('work_mem', memory, true);
    SELECT is(count(*) FILTER (WHERE f @> key <> expected), 0::bigint, 'alternating filters in ' || memory)
    FROM (SELECT f, key, answer AS expected
          FROM filters JOIN expected USING (name), unnest(answers[1:1500]) WITH ORDINALITY a (answer, key)
          ORDER BY key OFFSET 0) pairs$$;
SELECT alternate('64kB');
SELECT alternate('64MB');

-- Slices cost a few buffers for each probe, and a filter in memory costs none.
CREATE TABLE turns AS SELECT turn, bloom_create(0.01, 1e6) + turn AS f FROM generate_series(1, 4) turn;
CREATE FUNCTION buffers_for_turns() RETURNS bigint SET work_mem = '64kB' LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXPLAIN (ANALYZE, BUFFERS, FORMAT json)
    SELECT count(*) FROM generate_series(1, 20000) key, LATERAL (SELECT FROM turns WHERE f @> key OFFSET 0) s INTO plan;
    RETURN plan #> '{0,Plan,Shared Hit Blocks}';
END $$;
SELECT cmp_ok(buffers_for_turns(), '<', 40000::bigint, 'four filters that take turns stay in memory, whatever work_mem is');

-- Small filters lie inline, and one after another at the same address.
SELECT is(count(*) FILTER (WHERE f @> i AND NOT f @> -i), 2000::bigint, 'each inline filter is read anew')
FROM (SELECT i, bloom_create(1e-9, 1 + i % 30) + i AS f FROM generate_series(1, 2000) i OFFSET 0) s;
SELECT is(array_agg(f @> '1'), '{t,f,t}', 'one probe follows filters of several key types')
FROM unnest(ARRAY[bloom_create() + 1, bloom_create() + false, bloom_create() + '1']) f;

CREATE FUNCTION probe_after_updates() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    held bloom;
    fresh boolean := true;
BEGIN
    FOR key IN 1000001..1000004 LOOP
        UPDATE stored SET f = f + key WHERE name = 'four blocks';
        SELECT f INTO held FROM stored WHERE name = 'four blocks';
        FOR repeat IN 1..300 LOOP
            fresh := fresh AND held @> key AND NOT held @> key + 1;
        END LOOP;
    END LOOP;
    RETURN fresh;
END $$;
SELECT ok(probe_after_updates(), 'a probe sees each UPDATE in a transaction');

CREATE TABLE parts (key int) PARTITION BY HASH (key);
SELECT format('CREATE TABLE part%s PARTITION OF parts FOR VALUES WITH (MODULUS 20, REMAINDER %1$s)', i)
FROM generate_series(0, 19) i \gexec
INSERT INTO parts TABLE keys;
CREATE FUNCTION query_memory(after bigint) RETURNS numeric
RETURN (SELECT sum(total_bytes) FROM pg_backend_memory_contexts WHERE name = 'ExecutorState');
SELECT cmp_ok(query_memory(count(*)), '<', 6e6, 'the partitions of a scan share one copy of a filter')
FROM parts WHERE (SELECT f FROM stored WHERE name = 'one layer') @> key;
CREATE TABLE days (day int, f bloom) PARTITION BY LIST (day);
SELECT format('CREATE TABLE day%s PARTITION OF days FOR VALUES IN (%1$s)', i) FROM generate_series(1, 20) i \gexec
INSERT INTO days SELECT day, bloom_create(0.01, 1e6) + day FROM generate_series(1, 20) day;
SELECT ok(count(*) = 20 AND query_memory(count(*)) < 1e7, 'partitions that are done keep their filters within work_mem')
FROM days WHERE f && ARRAY(SELECT generate_series(1, 1000));

-- A batch scan probes for rows that the query may never fetch.
CREATE TABLE mixed AS
SELECT CASE WHEN key % 50 = 0 THEN 'secret' WHEN key % 7 > 0 THEN (2 * key)::text END AS key FROM keys LIMIT 20000;
SELECT is(count(*) FILTER (WHERE (SELECT f FROM stored WHERE name = 'one layer') @> key), count(key),
          'rows that are filtered out raise no error')
FROM mixed WHERE key IS DISTINCT FROM 'secret';
ALTER TABLE mixed ADD late int DEFAULT 2, ADD long text;
UPDATE mixed SET long = repeat('x', 5000) WHERE key = 'secret';
SELECT is(count(*) FILTER (WHERE (SELECT f FROM stored WHERE name = 'one layer') @> late), 20000::bigint,
          'a column that the rows lack is probed by its default')
FROM mixed;
SELECT is(count(*) FILTER (WHERE (SELECT bloom_create(0.01, 2e6) + repeat('x', 5000) + '') @> long), 400::bigint,
          'compressed keys are probed in a scan')
FROM mixed;
