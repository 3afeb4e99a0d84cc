-- States with more hashes than they can pass on.  The calls of one query share
-- 1 GB, so 800 idle ones leave each room for some 165,000 hashes.
SELECT plan(11);

CREATE TABLE parts (part int, key int) PARTITION BY LIST (part);
CREATE TABLE part0 PARTITION OF parts FOR VALUES IN (0);
CREATE TABLE part1 PARTITION OF parts FOR VALUES IN (1);
CREATE TABLE part2 PARTITION OF parts FOR VALUES IN (2);

-- Two partitions are too large, and keys 1 to 1,000 come twice.
INSERT INTO parts SELECT n / 180000, n FROM generate_series(1, 370000) n;
INSERT INTO parts SELECT 0, generate_series(1, 1000);
ANALYZE parts;

SET enable_partitionwise_aggregate = on;
SET max_parallel_workers_per_gather = 0;
SET jit = off;
SELECT format($$SELECT bloom_agg(key, 0.01, NULL, 'counting') AS counting,
        bloom_agg(key, 0.01, NULL, 'cuckoo') AS cuckoo, bloom_agg(key, 0.01, 380000, 'cuckoo') AS sized_cuckoo,
        bloom_agg(key, 0.01, NULL, 'static') AS static, %s FROM parts$$,
    string_agg(format('bloom_agg(%1$s) FILTER (WHERE false) AS idle%1$s', i), ', ')) AS query
FROM generate_series(1, 800) i \gset
CREATE TABLE wide AS SELECT counting, cuckoo, sized_cuckoo, static FROM (:query OFFSET 0) s WHERE s IS NOT NULL;

CREATE TABLE built AS SELECT name, f, layers FROM wide,
    LATERAL (VALUES ('counting', counting, 1), ('cuckoo', cuckoo, 3),
                    ('cuckoo with a capacity', sized_cuckoo, 1), ('static', static, 3)) v (name, f, layers);

SELECT is((bloom_info(f)).layers, layers, format('%s has %s layers', name, layers)) FROM built;
SELECT ok(bloom_might_contain_all(f, ARRAY(SELECT generate_series(1, 370000))) AND (bloom_info(f)).error_rate <= 0.01,
    name || ' holds its keys and its rate') FROM built;

-- A key that matches a second layer by chance is left in.
SELECT ok(bloom_might_contain_all(rest, ARRAY(SELECT generate_series(1, 1000)))
          AND bloom_cardinality(rest) < 1000 + 370000 * 0.01,
    name || ' holds each copy once')
FROM (SELECT name, bloom_remove_all(f, ARRAY(SELECT generate_series(1, 370000))) AS rest
      FROM built WHERE name <> 'static' OFFSET 0) s;
