-- Filter tables: adding, probing, growth and expiry.
SELECT bloom_table_create('seen', 'text');
SELECT obj_description('seen'::regclass);
SELECT bloom_table_add('seen', 'a') AS first, bloom_table_add('seen', 'a') AS again,
       bloom_table_might_contain('seen', 'a') AS a, bloom_table_might_contain('seen', 'b') AS b;
SELECT bloom_table_add_each('seen', ARRAY['a', 'b', NULL, 'b', 'c']);
SELECT bloom_table_might_contain_each('seen', '[0:1][1:2]={{a,z},{NULL,c}}'::text[]);
SELECT bloom_table_add('seen', NULL) AS key, bloom_table_add_each('seen', NULL::text[]) AS keys,
       bloom_table_add_each('seen', '{}'::text[]) AS none, bloom_table_might_contain('seen', NULL) AS probe;
SELECT bloom_table_might_contain(NULL, 'a'), bloom_table_might_contain_each(NULL, ARRAY['a', NULL]);
SELECT kind, key_type, capacity, estimated_keys, target_error_rate, layers, bits, bits_set, hashes,
       bytes = pg_total_relation_size('seen') AS on_disk
FROM bloom_table_info('seen');

BEGIN;
SELECT bloom_table_add('seen', 'kept');
SAVEPOINT undone;
SELECT bloom_table_add('seen', 'undone');
ROLLBACK TO undone;
COMMIT;
SELECT bloom_table_might_contain_each('seen', ARRAY['kept', 'undone']);
TRUNCATE seen;
SELECT estimated_keys, error_rate FROM bloom_table_info('seen');
SELECT bloom_table_add('seen', 'a');

SELECT bloom_table_create('grown', 'integer', capacity => 100);
SELECT count(*) FILTER (WHERE new)
FROM unnest(bloom_table_add_each('grown', ARRAY(SELECT generate_series(1, 10000)))) new;
SELECT count(*) FILTER (WHERE i <= 10000) AS present, count(*) FILTER (WHERE i > 10000) AS absent
FROM generate_series(1, 20000) i WHERE bloom_table_might_contain('grown', i);
SELECT estimated_keys, round(error_rate::numeric, 4) AS error_rate FROM bloom_table_info('grown');

-- These bytes are the stored format: see docs/storage-format.md.
SET bloomfilter.debug_clock = '1000 d';
SELECT bloom_table_create('recent', 'text', 0.01, 200, '2 days');
SELECT bloom_table_add_each('recent', ARRAY['a', 'b', 'c', 'd']);
SET bloomfilter.debug_clock = '1002 d';
SELECT bloom_table_add_each('recent', ARRAY['a', 'e', 'f']);
SELECT substring(pg_get_constraintdef(oid) FROM 'x([0-9a-f]+)') AS settings FROM pg_constraint
WHERE conrelid = 'recent'::regclass AND contype = 'c' \gset
\echo :settings
SELECT id, length(fingerprints), rtrim(fingerprints, '\x00') AS fingerprints,
       bloom_table_row_is_valid(id, fingerprints, decode(:'settings', 'hex')) AS is_valid
FROM recent ORDER BY id;
SET bloomfilter.debug_clock = '1003 d';
SELECT bloom_table_might_contain_each('recent', ARRAY['a', 'b', 'e']);
SELECT estimated_keys FROM bloom_table_info('recent');
RESET bloomfilter.debug_clock;

DROP TABLE seen, grown, recent;
