-- Removing and counting keys, in the two kinds that hold a copy for each time that a key was added.
\pset null NULL
CREATE TABLE multisets AS
SELECT kind, bloom_add_all(bloom_create(0.001, 100, kind), ARRAY['a', 'b', 'b', 'c', 'c', 'c']) AS f
FROM unnest('{counting,cuckoo}'::text[]) kind;

-- The copies of a, b, c and d
CREATE FUNCTION counts(f bloom) RETURNS float8[]
RETURN ARRAY(SELECT bloom_count(f, key) FROM unnest('{a,b,c,d}'::text[]) key);

SELECT kind, counts(f), bloom_count(f, 'c') AS c, bloom_cardinality(f) AS distinct_keys FROM multisets;

-- Each removal takes one copy, and gives a new filter.
SELECT kind, counts(f - 'a') AS "- a", counts(bloom_remove(f, 'b')) AS "- b",
       counts(bloom_remove_all(f, ARRAY['c', NULL, 'a', 'c'])) AS "- c, a, c", counts(f) AS original
FROM multisets;
SELECT kind, (f - 'a') @> 'a' AS has_a, (f - 'b') @> 'b' AS has_b,
       bloom_remove_all(f, ARRAY['c', 'a', 'b', 'c', 'b', 'c']) = bloom_create(0.001, 100, kind, 'text') AS emptied_is_as_new
FROM multisets;

-- A removed key is read as an added one is.
SELECT kind, bloom_count(bloom_create(kind => kind) + 7 + 7.00 + 7::bigint - '7'::text, 7::smallint) FROM multisets;

-- NULL keys are passed over, and a NULL filter is an unknown set.
SELECT kind, bloom_remove(f, NULL::text) = f AS null_key, bloom_remove_all(f, NULL::text[]) = f AS null_array,
       bloom_remove_all(f, '{}'::text[]) = f AS no_keys, bloom_count(f, NULL::text)
FROM multisets;
SELECT bloom_remove(NULL, 1), bloom_remove_all(NULL, ARRAY[1]), bloom_count(NULL, 1);

-- A union adds the counts, and an intersection has the lesser.
SELECT kind, counts(other) AS other, counts(f | f) AS "f | f", counts(f & other) AS "f & other"
FROM multisets, LATERAL (SELECT f + 'a' - 'b' - 'b' - 'c') s (other);

-- A key that is not new is still counted.
SELECT kind, added, counts(filter) FROM multisets, bloom_check_and_add(f, ARRAY['a', 'd', 'd']);

-- What cannot be removed
SELECT f - 'd' FROM multisets;
SELECT bloom_agg(1) - 1;

DROP TABLE multisets;
DROP FUNCTION counts;
