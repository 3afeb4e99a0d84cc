-- Building a filter from a column.
CREATE TABLE numbers AS SELECT generate_series(1, 3000) AS n;

-- With no capacity, a filter is sized to its keys.
SELECT kind, capacity, target_error_rate, layers, bytes, (SELECT count(*) FROM numbers WHERE f @> n) AS found
FROM unnest((SELECT ARRAY[bloom_agg(n), bloom_agg(n, 0.001), bloom_agg(n, 0.001, 10000), bloom_agg(n, 0.001, 10000, 'classic')]
             FROM numbers)) f, bloom_info(f);

-- Each pair of calls gives the same bytes.
\x
SELECT bloom_agg(n ORDER BY n) = bloom_agg(n ORDER BY n DESC) AS in_any_order,
       bloom_agg(n, 0.01, 3000 ORDER BY n) = bloom_agg(n, 0.01, 3000 ORDER BY n DESC) AS in_any_order_with_a_capacity,
       bloom_agg(n % 100) = bloom_agg(DISTINCT n % 100) AS repeats_take_no_room,
       bloom_agg(nullif(n, 1)) = bloom_agg(n) FILTER (WHERE n > 1) AS null_keys_are_skipped,
       bloom_agg(n, 0.01, NULL) = bloom_agg(n) AS null_is_no_capacity,
       bloom_agg(n, 0.01, 0) = bloom_agg(n) AS zero_is_no_capacity,
       bloom_agg(n, 0.01, 3000) = bloom_add_all(bloom_create(0.01, 3000), array_agg(n)) AS as_bloom_add_all
FROM numbers;
\x

-- No rows give an empty filter, which can take keys later.
SELECT (bloom_info(f)).key_type, f @> 1 AS before, (f + 1) @> 1 AS after
FROM (SELECT bloom_agg(n) FROM numbers WHERE n < 0) s (f);

-- Groups, and their total
SELECT n % 3 AS remainder, bloom_might_contain_each(bloom_agg(n, 1e-9), ARRAY[3, 4, 5]) AS answers
FROM numbers GROUP BY ROLLUP (1) ORDER BY 1;

-- Windows
SELECT n, bloom_might_contain_each(bloom_agg(n, 1e-9) OVER (ORDER BY n), ARRAY[1, 2, 3, 4]) AS so_far,
       bloom_might_contain_each(bloom_agg(n, 1e-9) OVER (ORDER BY n ROWS 1 PRECEDING), ARRAY[1, 2, 3, 4]) AS last_two
FROM numbers WHERE n <= 4;

-- A parallel plan gives the bytes of a serial one.
CREATE TABLE serial AS SELECT bloom_agg(n) AS f FROM numbers;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
ALTER TABLE numbers SET (parallel_workers = 2);
EXPLAIN (COSTS OFF) SELECT bloom_agg(n) FROM numbers;
SELECT bloom_agg(n) AS parallel FROM numbers \gset
SELECT f = :'parallel' AS same FROM serial;

DROP TABLE numbers, serial;
