-- Filters in the formats of Parquet, Guava, Spark and RedisBloom.
\pset null NULL

-- Those systems wrote these filters, of four strings that include "hello" and the empty one.
CREATE TABLE written (format, bytes) AS VALUES
    ('parquet', bytea '\x15401c1c00001c1c00001c1c000000000410a001820000200402028004011000420022200042800020803004080048'),
    ('guava', '\x0107000000038210000000000201000002402a200000020080800100280c'),
    ('spark', '\x00000002000000070000000000000003000002440010010104000125000020400001449008100040'),
    ('redis', '\x04000000000000000100000000000000020000001000000000000000800000000000000004000000000000007b14ae47e17a'
              '743fe9862fb2350e2640080000000a0000000000000007080481f002011020900e400285442a11');

SELECT kind, key_type, bloom_might_contain_each(f, ARRAY['hello', '', 'goodbye']) AS answers,
       (f + 'goodbye') @> 'goodbye' AS takes_keys, bloom_export(f) = written.bytes AS exported_unchanged
FROM written, bloom_import(bytes, format, 'text') f, bloom_info(f);

-- A format is also a kind, so a filter can be built here for the other system.
SELECT format, length(exported), bloom_might_contain_each(bloom_import(exported, format, 'bigint'), ARRAY[1, 1000, -1]) AS answers
FROM written, LATERAL (SELECT bloom_export(bloom_agg(n::bigint, 0.001, NULL, format)) FROM generate_series(1, 1000) n) s (exported);
SELECT format, added FROM written, bloom_check_and_add(bloom_create(kind => format), ARRAY[1, 2, 1]);

-- Names ignore letter case and spaces, and NULL gives NULL.
SELECT kind FROM bloom_info(bloom_import(bloom_export(bloom_create(kind => ' Guava')), 'GUAVA ', 'varchar'));
SELECT bloom_import(NULL, 'parquet', 'text'), bloom_export(NULL);

-- Redis moves a filter in chunks: one for the header, and one for each layer.
CREATE TABLE grown AS SELECT bloom_agg('key ' || n, 0.01, 1000, 'redis') AS f FROM generate_series(1, 5000) n;
SELECT iterator, length(data) FROM grown, bloom_export_chunks(f);
SELECT string_agg(data, '' ORDER BY iterator) = bloom_export(f) AS joined_are_the_export FROM grown, bloom_export_chunks(f) GROUP BY f;

-- They are imported in any order, also with the empty reply that ends a dump.
SELECT bloom_import_chunks(array_agg(iterator ORDER BY iterator DESC), array_agg(data ORDER BY iterator DESC), 'text') = f AS same_filter
FROM grown, LATERAL (SELECT * FROM bloom_export_chunks(f) UNION ALL SELECT 0, '') chunks GROUP BY f;

DROP TABLE written, grown;
