-- What the inspection functions print.
SET extra_float_digits = -11;
\x
SELECT * FROM bloom_info((SELECT bloom_agg(i, 0.001) FROM generate_series(1, 1000) i));
SELECT * FROM bloom_info(bloom_create(capacity => NULL));
\x
SELECT * FROM bloom_plan(0.001, 1e8) WHERE kind IN ('blocked', 'classic');
SELECT * FROM bloom_explain(bloom_create(0.1, 10) + 'apple', 'pear');
\pset format unaligned
SELECT bloom_picture(bloom_add_all(bloom_create_classic(100, 3), '{apple,pear,plum}'::text[]), 'pear');
SELECT bloom_picture(bloom_agg(i, 0.3, 100), -1) FROM generate_series(1, 400) i;
SELECT bloom_picture(bloom_create(capacity => NULL));
\pset format aligned

-- The estimate is of distinct keys.
SELECT bloom_cardinality(bloom_agg(i % 1000)) AS repeated, bloom_cardinality(bloom_create()) AS empty FROM generate_series(1, 5000) i;

SELECT bloom_kernel() IN ('avx512', 'avx2', 'neon', 'portable') AS is_known;
