-- Creating a filter, and adding keys to it.
\pset null NULL

-- The options and their defaults
SELECT kind, key_type, capacity, target_error_rate, estimated_keys
FROM unnest(ARRAY[bloom_create(), bloom_create(0.001, 5000), bloom_create(kind => E' Classic\r\n'),
                  bloom_create(key_type => 'uuid')]) f, bloom_info(f);

-- Each way to add gives a new filter.
SELECT way, bloom_might_contain_each(added, ARRAY[1, 2, 3]) AS answers
FROM bloom_create() f,
     LATERAL (VALUES ('+', f + 1), ('bloom_add', bloom_add(f, 2)), ('bloom_add_all', bloom_add_all(f, ARRAY[1, NULL, 3])),
                     ('the original', f)) v (way, added);

-- These change nothing.
SELECT f + 1 = f AS held_key, f + NULL::int = f AS null_key, bloom_add_all(f, NULL::int[]) = f AS null_array,
       bloom_add_all(f, '{NULL}'::int[]) = f AS null_element, bloom_add_all(f, '{}'::int[]) = f AS no_keys
FROM bloom_add(bloom_create(), 1) f;
SELECT bloom_add_all(f, '{NULL}'::int[]) = f AND f + NULL::int = f AS still_of_no_type FROM bloom_create() f;

-- A NULL filter stays NULL, and no key is certainly new to it.
SELECT NULL::bloom + 1 AS "+", bloom_add_all(NULL, ARRAY[1]);
SELECT * FROM bloom_check_and_add(NULL, ARRAY[1]);

-- A key is new only the first time.
SELECT added, filter = bloom_add_all(f, ARRAY[2, 3]) AS has_the_keys
FROM bloom_add(bloom_create(), 1) f, bloom_check_and_add(f, ARRAY[1, 2, NULL, 2, 3]);

-- A key type decides how text is read.
SELECT bloom_create(key_type => 'int') + '42' = bloom_create() + 42 AS as_number,
       bloom_create() + '42' = bloom_create() + 42 AS as_text;

-- Past its capacity a stored filter grows, and keeps its keys and its rate.
CREATE TABLE seen AS SELECT bloom_create(0.01, 100) AS f;
UPDATE seen SET f = bloom_add_all(f, ARRAY(SELECT generate_series(1, 5000)));
SELECT layers, error_rate <= 0.01 AS keeps_rate, bloom_might_contain_all(f, ARRAY(SELECT generate_series(1, 5000))) AS keeps_keys
FROM seen, bloom_info(f);
DROP TABLE seen;

-- A filter of a fixed shape fills up instead.
SELECT layers, bits, bits_set, hashes, error_rate, target_error_rate
FROM bloom_info(bloom_add_all(bloom_create_classic(64, 3), ARRAY(SELECT generate_series(1, 5000))));
