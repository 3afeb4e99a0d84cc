-- Union and intersection.
\pset null NULL
CREATE FUNCTION filter_of(VARIADIC keys int[]) RETURNS bloom RETURN bloom_add_all(bloom_create(1e-6, 100), keys);

-- Which of the keys 1 to 9 a filter holds
CREATE FUNCTION keys_in(f bloom) RETURNS int[] STRICT
RETURN ARRAY(SELECT key FROM generate_series(1, 9) key WHERE f @> key);

SELECT keys_in(a | b) AS "|", keys_in(bloom_union(a, b)) AS bloom_union,
       keys_in(a & b) AS "&", keys_in(bloom_intersect(a, b)) AS bloom_intersect
FROM filter_of(1, 2, 3) a, filter_of(2, 3, 4) b;

-- Filters of one shape unite into the bytes of a one-pass build.  Others stay side by side.
SELECT (filter_of(1, 2) | filter_of(3)) = filter_of(1, 2, 3) AS same_bytes;
SELECT layers, keys_in(f) FROM bloom_union(filter_of(1, 2), bloom_create(1e-6, 5000) + 3) f, bloom_info(f);

-- Empty and NULL operands
SELECT (f | bloom_create(0.3, 5)) = f AS "f | empty", (bloom_create() | f) = f AS "empty | f",
       keys_in(f & bloom_create()) AS "f & empty", f | NULL AS "f | NULL", NULL & f AS "NULL & f"
FROM filter_of(1, 2) f;

CREATE TABLE days (day, f) AS VALUES (1, filter_of(1, 2, 3)), (2, filter_of(2, 3, 4)), (3, NULL), (4, filter_of(3, 5)), (5, filter_of(6));

SELECT keys_in(bloom_union_agg(f)) AS "union", keys_in(bloom_intersect_agg(f)) AS intersection FROM days WHERE day <= 2;

-- A NULL filter may hold any key.  So it makes a union NULL, and an intersection skips it.
SELECT keys_in(bloom_union_agg(f)) AS "union", keys_in(bloom_intersect_agg(f)) AS intersection FROM days WHERE day <= 4;
SELECT keys_in(bloom_union_agg(f)) AS "union", keys_in(bloom_intersect_agg(f)) AS intersection FROM days WHERE day IN (3, 4);

-- No rows give NULL.
SELECT bloom_union_agg(f), bloom_intersect_agg(f) FROM days WHERE false;

-- A window is NULL just while its frame has the NULL filter.
SELECT day, keys_in(f), keys_in(bloom_union_agg(f) OVER (ORDER BY day ROWS 1 PRECEDING)) AS last_two_days FROM days;

DROP TABLE days;
DROP FUNCTION filter_of, keys_in;
