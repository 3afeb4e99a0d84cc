-- The kinds of other systems, on filters that those systems wrote.
SELECT plan(146);
SET client_min_messages = error;

-- From DuckDB 1.5.1, Guava 31.1, Spark 4.1.2 and RedisBloom, the last with its old 32-bit hash.
CREATE TABLE vectors (format text, type regtype, keys text[], bytes bytea);
INSERT INTO vectors
SELECT format, type::regtype, coalesce(keys::text[], CASE type
    WHEN 'text' THEN '{hello,"",héllo€,"a longer string, over sixteen bytes"}'::text[]
    WHEN 'bigint' THEN '{0,1,-1,1234567890123}' WHEN 'integer' THEN '{0,1,-1}' END), decode(hex, 'hex')
FROM (VALUES
    ('parquet', 'text', NULL, '15401c1c00001c1c00001c1c000000000410a001820000200402028004011000420022200042800020803004080048'),
    ('parquet', 'integer', NULL, '15401c1c00001c1c00001c1c000000040100200000002c484000000610000008200004142000000008000204084000'),
    ('parquet', 'bigint', NULL, '15401c1c00001c1c00001c1c0000000102000a00080026202000820000021310800004044000184040102002410040'),
    ('parquet', 'real', '{1.5,-0}', '15401c1c00001c1c00001c1c00000000000c0080004000020020000040080010000100100004000008400000200000'),
    ('parquet', 'float8', '{1.5,-0}', '15401c1c00001c1c00001c1c0000000100000400000500001040000100020001000800820000000000400008000008'),
    ('parquet', 'uuid', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}', '15401c1c00001c1c00001c1c0000000000008000080000400000000400000080000000000000400000010000100000'),
    ('parquet', 'date', '{2024-02-29,infinity,-infinity}', '15401c1c00001c1c00001c1c000000208000102010400081400000280040004000082000002108c400000004000030'),
    ('parquet', 'time', '{12:34:56.789}', '15401c1c00001c1c00001c1c0000000000010000800000000200000004000000000008000000020000800000000200'),
    ('parquet', 'timestamp', '{2024-02-29 12:34:56.789,infinity,-infinity}', '15401c1c00001c1c00001c1c0000000504000000440004881000000104040040002020000028026000000204020002'),
    ('parquet', 'timestamptz', '{2024-02-29 12:34:56.789+02}', '15401c1c00001c1c00001c1c0000000008000000008000000000200000000400002000400000000000004000800000'),
    ('guava', 'text', NULL, '0107000000038210000000000201000002402a200000020080800100280c'),
    ('guava', 'bigint', NULL, '010700000003002081005011200002804004004200010088802421080c02'),
    ('guava', 'integer', NULL, '010700000003500000040000000040022000420000034002200020008220'),
    ('spark', 'text', NULL, '00000001000000070000000300004010480024011200080d0000010000010004c0400000'),
    ('spark', 'bigint', NULL, '000000010000000700000003010200000900800080101402000ca4124000090240400002'),
    ('spark', 'text', NULL, '00000002000000070000000000000003000002440010010104000125000020400001449008100040'),
    ('spark', 'bigint', NULL, '00000002000000070000000000000003004100050200008405010014100810044010040410002144'),
    ('spark', 'text', NULL, '00000002000000070000002a00000003c20500004440001c0140600100410000300c040400000442'),
    ('spark', 'bigint', NULL, '00000002000000070000002a0000000305000018010000c180001400440431000072400800030101'),
    ('redis', 'text', NULL,
        '04000000000000000200000005000000020000000800000000000000400000000000000003000000000000007b14ae47e17a'
        '743fe9862fb2350e2640080000000300000000000000001000000000000000800000000000000001000000000000007b14ae'
        '47e17a643f4af7d49edef0284009000000060000000000000000283533931342223080001000000240000808000120000004'),
    ('redis', 'text', NULL,
        '04000000000000000100000000000000020000001000000000000000800000000000000004000000000000007b14ae47e17a'
        '743fe9862fb2350e2640080000000a0000000000000007080481f002011020900e400285442a11')) v (format, type, keys, hex);

SELECT ok(bloom_might_contain_all(f, keys) AND bloom_export(f) = bytes AND f::text::bloom = f AND f::bytea::bloom = f,
          format('a %s filter of %s holds its keys, and comes back out as it went in', format, type))
FROM vectors, bloom_import(bytes, format, type) f;

SELECT is(bloom_export(bloom_add_all(bloom_create(0.01, 3, format, type), keys)), bytes,
          format('a %s filter of %s is built as its system builds it', format, type))
FROM vectors WHERE format = 'parquet' OR format = 'redis' AND length(bytes) > 100;

SELECT is(bloom_export(bloom_add_all(bloom_import(overlay(bytes PLACING decode(repeat('00', 24), 'hex') FROM length(bytes) - 23), format, type), keys)),
          bytes, format('adding %s to an imported %s filter sets the bits that its system sets', type, format))
FROM vectors WHERE format IN ('guava', 'spark');

CREATE TABLE formats AS SELECT DISTINCT format FROM vectors ORDER BY 1;
CREATE TABLE keys AS SELECT i, i % 10 AS part, 'key ' || i AS key FROM generate_series(1, 60000) i;

-- Equal keys
SELECT ok(bloom_agg(stored, 0.01, 100, 'parquet') @> probe, format('%s finds %s', probe, stored))
FROM (VALUES (0::float8, '-0'::float8), ('-0', 0), ('NaN', 'NaN'), ('NaN', 'infinity'::float8 - 'infinity'),
             ('infinity'::float8 - 'infinity', 'NaN')) v (stored, probe)
GROUP BY stored::text, stored, probe::text, probe;
SELECT ok(f @> 0 AND f @> 0.0 AND f @> 0::float8 AND f @> '0' AND f @> 1.5 AND f && ARRAY[0::real] AND NOT f @> 1,
          format('any zero finds the negative zero of %s', type))
FROM vectors, bloom_import(bytes, format, type) f WHERE type IN ('real', 'float8');
SELECT ok((e | (a & b)) @> x AND (e | (b & a)) @> -x, format('an intersection of %s keys holds %s, whatever its signs', type, x))
FROM unnest('{real,float8}'::regtype[]) type, unnest('{0,NaN}'::float8[]) x, bloom_create(0.01, NULL, 'parquet', type) e,
    bloom_add(e, x) a, bloom_add(e, -x) b;
SELECT ok(NOT bloom_agg(1::real, 0.01, 100, 'parquet') @> 0, 'zero is absent where neither zero went in');
SELECT ok(added = '{false}' AND filter = f + '-0'::float8 AND filter <> f, 'an equal key is not new, but its own bytes are added')
FROM (SELECT bloom_create(kind => 'parquet') + 0::float8 AS f) s, bloom_check_and_add(f, ARRAY['-0'::float8]);

SELECT ok(f @> 7::smallint AND f @> 7 AND f @> 7::bigint AND f @> 7.00 AND f @> ' 007 ' AND f @> 0.0 AND
          NOT f && ARRAY[7.5, 'NaN', 4294967303, 1e30], format('any number probes %s %s', format, type))
FROM formats, unnest('{integer,bigint}'::regtype[]) type, bloom_add_all(bloom_create(0.001, 100, format, type), ARRAY[0, 7]) f;
-- DuckDB's filters for a UINTEGER and a UBIGINT column.
SELECT ok(f @> 7 AND f @> 3000000000 AND f @> 4294967295.0 AND NOT f && ARRAY[3000000001, 4294967303, -1294967296 - 4294967296],
          'Parquet''s unsigned INT32 values are found')
FROM bloom_import('\x15401c1c00001c1c00001c1c0000004201000000012020400000880210010008022000150000000028000204100002', 'parquet', 'integer') f;
SELECT ok(f @> 7 AND f @> 1e19 AND f @> '18446744073709551615' AND NOT f && ARRAY[-1e19, 1e19 + 1, 1e19 + 0.5, 18446744073709551623],
          'Parquet''s unsigned INT64 values are found')
FROM bloom_import('\x15401c1c00001c1c00001c1c0000001000004280080000200000280002009012000020040040020042100000100040', 'parquet', 'bigint') f;
SELECT ok(f @> 'a '::varchar AND f @> 'a '::name AND NOT f @> 'a', format('%s keeps trailing spaces', format))
FROM formats, bloom_add(bloom_create(kind => format), 'a '::text) f;
SELECT is(bloom_export(bloom_create(kind => 'redis') + -12), bloom_export(bloom_create(kind => 'redis') + '-12'::text),
          'Redis has integers as text');
SELECT is(bloom_export(bloom_create(kind => 'redis') + u), bloom_export(bloom_create(kind => 'redis') + u::text),
          'Redis has uuids as text')
FROM (SELECT md5('')::uuid) s (u);

-- Building
CREATE TABLE built AS
SELECT format, capacity, (SELECT bloom_agg(key, 0.01, capacity, format) FROM keys WHERE i <= 30000) AS f
FROM formats, unnest('{NULL,30000}'::int[]) capacity;

SELECT ok(present = 30000 AND absent < 345 AND
          (bloom_info(f)).layers = 1 AND bloom_cardinality(f) BETWEEN 29500 AND 30500,
          format('%s with capacity %L has its keys and its rate', format, capacity))
FROM built, LATERAL (SELECT count(*) FILTER (WHERE i <= 30000), count(*) FILTER (WHERE i > 30000)
                     FROM keys WHERE f @> key) matched (present, absent);

SELECT is((SELECT bloom_might_contain_each(f, array_agg(key ORDER BY i)) FROM keys),
          (SELECT array_agg(f @> key ORDER BY i) FROM keys), format('%s answers for an array as for rows', format))
FROM built WHERE capacity IS NULL;

SELECT is((SELECT bloom_agg(key, 0.01, NULL, format) FROM generate_series(1, 8), keys WHERE i <= 30000), f,
          format('%s sizes itself to the distinct keys', format))
FROM built WHERE capacity IS NULL AND format <> 'redis';

SELECT ok(bloom_export(f) = bloom_export(bloom_create(kind => format)) AND (bloom_info(f)).key_type = 'text' AND NOT f @> 'a',
          format('no rows give an empty %s filter that can be exported', format))
FROM (SELECT 'guava', bloom_agg(key, 0.01, NULL, 'guava') FROM keys WHERE false
      UNION ALL SELECT 'redis', bloom_agg(key, 0.01, NULL, 'redis') FROM keys WHERE false) s (format, f);

SELECT ok(bool_and(f @> key), format('%s is built in a window', format))
FROM (SELECT format, key, bloom_agg(key, 0.01, capacity, format) OVER (PARTITION BY format, capacity ORDER BY i) AS f
      FROM formats, unnest('{NULL,20}'::int[]) capacity, keys WHERE i <= 200) s GROUP BY format;

SELECT ok(bloom_might_contain_all(f, keys) AND (bloom_info(f)).layers = CASE format WHEN 'redis' THEN 5 ELSE 1 END AND
          f = bloom_add_all(bloom_create(0.01, 100, format), keys), format('%s takes keys past its capacity', format))
FROM formats, LATERAL (SELECT bloom_agg(i, 0.01, 100, format), array_agg(i) FROM generate_series(1, 2000) i) s (f, keys);

-- Groups of several kinds at once, spilled and in parallel
CREATE VIEW grouped AS
SELECT part, bloom_agg(key, 0.01, CASE WHEN i % 10 >= 5 THEN 6000 END,
    (ARRAY['parquet', 'guava', 'spark', 'redis', 'blocked'])[i % 5 + 1]) AS f
FROM keys GROUP BY part;
CREATE TABLE serial_groups AS TABLE grouped;
ANALYZE keys;
SET work_mem = '64kB';
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
CREATE FUNCTION plan(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY EXECUTE 'EXPLAIN ' || query; END $$;
SELECT alike(string_agg(line, ' '), '%Partial%', 'the groups are built in parallel') FROM plan('TABLE grouped') line;
CREATE TABLE parallel_groups AS TABLE grouped;
RESET work_mem;
SELECT ok((p.f = s.f OR kind = 'redis') AND layers = 1 AND p.f::bytea::bloom = p.f AND
          (SELECT bool_and(p.f @> key) FROM keys WHERE keys.part = p.part), format('%s is built in parallel', kind))
FROM parallel_groups p JOIN serial_groups s USING (part), bloom_info(p.f);

-- Slices
CREATE TABLE large AS SELECT format, bloom_create(0.01, 300000, format) + 'a'::text AS f FROM formats;
SELECT ok(f @> 'a' AND NOT f @> 'b', format('a stored %s filter is probed in slices', format)) FROM large;
SELECT ok(bool_and(is_set) AND count(*) = (bloom_info(f)).hashes, format('%s explains its bits', format))
FROM large, bloom_explain(f, 'a') GROUP BY format, f;

-- Combining
SELECT ok(bloom_might_contain_all(united, ARRAY(SELECT generate_series(1, 900))) AND (bloom_info(united)).layers = 1 AND
          bloom_might_contain_all(a & b, ARRAY(SELECT generate_series(301, 600))) AND NOT (a & b) @> 1,
          format('%s filters of one shape are combined', format))
FROM formats,
    LATERAL (SELECT bloom_agg(i, 0.01, 1000, format), bloom_agg(i + 300, 0.01, 1000, format) FROM generate_series(1, 600) i) s (a, b),
    bloom_import(bloom_export(bloom_create(kind => format) | a | b), format, 'integer') united;

SELECT ok(bloom_might_contain_all(bloom_union_agg(bloom_import(bytes, format, type)), min(keys)) AND
          (bloom_info(bloom_union_agg(bloom_import(bytes, format, type)))).layers = 2, 'Spark versions stand side by side')
FROM vectors WHERE format = 'spark' AND type = 'text'::regtype AND get_byte(bytes, 11) <> 42;

SELECT ok(get_byte(bloom_export(bloom_agg(i, 0.001, 1000, 'redis') | bloom_agg(i + 50, 0.001, 1000, 'redis')), 0)
          BETWEEN 145 AND 155, 'a merged Redis filter counts its items anew')
FROM generate_series(1, 100) i;

-- Full filters, such as a file's row groups
CREATE TABLE row_groups WITH (parallel_workers = 2) AS
SELECT format, part, built, bloom_import(bloom_export(built), format, 'integer') AS imported
FROM formats, generate_series(0, 149) part,
    LATERAL (SELECT bloom_agg(part * 1000 + i, 0.001, 1000, format) FROM generate_series(1, 1000) i) s (built);
CREATE FUNCTION span(last int) RETURNS int[] RETURN ARRAY(SELECT generate_series(1, last));

SELECT ok(layers = 10 AND error_rate <= summed AND bloom_might_contain_all(united, span(10000)) AND
          (SELECT count(*) FROM generate_series(1, 20000) i WHERE united @> -i) < 20000 * 0.012,
          format('full %s filters, %s, stay side by side', format, origin))
FROM (SELECT format, origin, bloom_union_agg(f), sum((bloom_info(f)).error_rate)
      FROM row_groups, LATERAL (VALUES ('built', built), ('imported', imported)) v (origin, f)
      WHERE part < 10 GROUP BY format, origin) s (format, origin, united, summed), bloom_info(united);

SELECT ok((bloom_info(a | b)).layers = 2 AND (a | b) = (b | a) AND (a | b | a | b) = (a | b) AND (a | a) = a,
          format('imported %s filters merge only where that costs nothing', format))
FROM (SELECT format, imported FROM row_groups WHERE part = 0) x (format, a)
JOIN (SELECT format, imported FROM row_groups WHERE part = 1) y (format, b) USING (format);

SELECT is(bloom_export(bloom_union_agg(imported)), bloom_export((SELECT bloom_agg(i, 0.001, 1000, r.format) FROM unnest(span(parts * 1000)) i)),
          format('a union of %s %s filters is exported as one that was given all their keys', parts, format))
FROM row_groups r, unnest('{3,150}'::int[]) parts WHERE part < parts AND format <> 'redis' GROUP BY format, parts;

SELECT ok((bloom_info(united)).layers = 64 AND bloom_might_contain_all(united, span(150000) || -7),
          format('a union of %s filters makes room for another shape', format))
FROM (SELECT format, bloom_union_agg(imported) | (bloom_create(0.01, 10, format) + -7) FROM row_groups GROUP BY format) s (format, united);

SELECT ok(bloom_might_contain_all(bloom_import(bloom_export(bloom_union_agg(f)), 'parquet', 'integer'), span(4000)) AND
          (bloom_info(bloom_union_agg(f))).layers = 4 AND length(bloom_export(bloom_union_agg(f))) = max(length(bloom_export(f))),
          'Parquet filters of any sizes are exported as one')
FROM (VALUES (0, '\x15c00a'::bytea, 672), (1, '\x158020', 2048), (2, '\x15c03e', 4000), (3, '\x15808004', 32768)) v (part, head, size),
    bloom_import(head || '\x1c1c00001c1c00001c1c000000' || decode(repeat('00', size), 'hex'), 'parquet', 'integer') empty,
    bloom_add_all(empty, ARRAY(SELECT generate_series(part * 1000 + 1, part * 1000 + 1000))) f;

SELECT ok((bloom_info(a | b)).layers = 2 AND (a | a) = a, 'classic filters with no target follow the same rule')
FROM bloom_add_all(bloom_create_classic(10000, 7), span(1000)) a,
    bloom_add_all(bloom_create_classic(10000, 7), ARRAY(SELECT generate_series(1001, 2000))) b;

CREATE VIEW overfull AS
SELECT bloom_agg(key, 0.01, 5000, 'parquet') AS parquet, bloom_agg(key, 0.01, 5000, 'guava') AS guava,
       bloom_agg(key, 0.01, 40000, 'spark') AS spark FROM keys;
SELECT alike(string_agg(line, ' '), '%Partial%', 'filters past their capacity are built in parallel') FROM plan('TABLE overfull') line;
CREATE TABLE parallel_overfull AS TABLE overfull;
SET max_parallel_workers_per_gather = 0;
SELECT results_eq('TABLE parallel_overfull', 'TABLE overfull', 'and have the bytes of a serial build');

-- DuckDB writes an infinite timestamp as the largest number, in any unit.
SELECT ok(f @> extract(epoch FROM timestamp 'infinity') * 1000 AND f @> extract(epoch FROM timestamp '-infinity') * 1000,
          'the recipes for other units find infinite timestamps')
FROM vectors, bloom_import(bytes, format, 'bigint') f WHERE type = 'timestamp'::regtype;

-- Chunks
SELECT is(array_agg(length(data)), '{73,16777216,1142888}', 'a large layer goes in chunks of 16 MB')
FROM bloom_export_chunks(bloom_create(0.01, 13e6, 'redis'));
