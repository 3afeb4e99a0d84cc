-- Asking a filter about keys.  At this error rate no absent key matches by chance.
\pset null NULL
CREATE TABLE fruit AS SELECT bloom_agg(name, 1e-9) AS f FROM unnest('{apple,pear}'::text[]) name;

-- False is "certainly absent", true is "maybe present", and a NULL key gives NULL.
SELECT key, f @> key AS "@>", key <@ f AS "<@", bloom_might_contain(f, key), bloom_might_be_in(key, f)
FROM fruit, unnest('{apple,pear,plum,NULL}'::text[]) key;

-- Arrays follow = ANY and = ALL.
SELECT keys, f && keys AS "&&", bloom_might_contain_any(f, keys) AS "any", bloom_might_contain_all(f, keys) AS "all",
       bloom_might_contain_each(f, keys) AS "each"
FROM fruit, (VALUES ('{}'::text[]), ('{apple}'), ('{plum}'), ('{apple,plum}'), ('{apple,pear}'),
                    ('{NULL}'), ('{apple,NULL}'), ('{plum,NULL}'), (NULL)) v (keys);

-- The answers have the shape of the keys.
SELECT bloom_might_contain_each(f, '[0:1][5:6]={{apple,NULL},{plum,pear}}'::text[]) FROM fruit;

-- A NULL filter may hold any key, so a missing filter hides no row.
SELECT f @> 1 AS "@>", 1 <@ f AS "<@", f && ARRAY[1] AS "&&", bloom_might_contain_all(f, ARRAY[1, 2]) AS "all",
       bloom_might_contain_each(f, ARRAY[1, NULL]) AS "each"
FROM (SELECT NULL::bloom) s (f);
SELECT key FROM unnest('{apple,plum}'::text[]) key LEFT JOIN fruit ON false WHERE f @> key;

-- A filter that is stored out of line finds all of its keys, and about 1% of the others.
CREATE TABLE evens AS SELECT bloom_agg(2 * i) AS f FROM generate_series(1, 20000) i;
SELECT count(*) FILTER (WHERE f @> 2 * i) AS present, count(*) FILTER (WHERE f @> 2 * i + 1) AS absent
FROM evens, generate_series(1, 20000) i;

DROP TABLE fruit, evens;
