-- What a user of other systems' filters is told.
\set SHOW_CONTEXT never

CREATE TABLE exported AS
SELECT format, bloom_export(bloom_create(0.01, 10, format)) AS bytes, header
FROM (VALUES ('parquet', 15), ('guava', 6), ('spark', 12), ('redis', 73)) v (format, header);

CREATE FUNCTION refusal(bytes bytea, format text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
BEGIN
    RETURN (bloom_info(bloom_import(bytes, format, 'text'))).kind;
EXCEPTION WHEN invalid_binary_representation THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN detail;
END $$;

\pset format unaligned
\pset tuples_only on

-- Input of the wrong length
SELECT format, refusal(damaged, format)
FROM exported, unnest(ARRAY['', substr(bytes, 1, header - 1), substr(bytes, 1, header),
                            substr(bytes, 1, length(bytes) - 1), bytes || '\x00']) damaged;

-- Headers that cannot be
SELECT format, place, refusal(overlay(bytes PLACING decode(hex, 'hex') FROM place + 1), format)
FROM (VALUES
    ('parquet', 0, '00'), ('parquet', 0, '50415231'), ('parquet', 1, '00'), ('parquet', 1, '41'),
    ('parquet', 1, 'c0ffffffff'), ('parquet', 1, 'c000'), ('parquet', 3, '2c'), ('parquet', 7, '2c'),
    ('parquet', 11, '2c'), ('parquet', 14, '15'),
    ('guava', 0, '02'), ('guava', 1, '00'), ('guava', 1, '41'), ('guava', 2, 'ff'), ('guava', 2, '7f'),
    ('spark', 3, '03'), ('spark', 4, 'ff'), ('spark', 8, '00000000'),
    ('redis', 0, '01'), ('redis', 8, '00'), ('redis', 8, '41'), ('redis', 12, '15'), ('redis', 20, '18'),
    ('redis', 51, '7f'), ('redis', 60, '09'), ('redis', 60, '00'), ('redis', 71, '01'), ('redis', 72, '08')) v (format, place, hex),
    LATERAL (SELECT bytes FROM exported e WHERE e.format = v.format OFFSET 0) e;

SELECT bloom_import(bloom_create()::bytea, 'guava', 'text');
SELECT bloom_import('', 'blocked', 'text');
SELECT bloom_import('', NULL, 'text');
SELECT bloom_import(bytes, format, NULL) FROM exported;

-- Input that is something else
SELECT bloom_import(encode(bytes, 'base64')::bytea, format, 'text') FROM exported WHERE format = 'guava';
SELECT bloom_import(encode(bytes, 'hex')::bytea, format, 'text') FROM exported WHERE format = 'spark';
SELECT bloom_import(bytes, 'guava', 'text') FROM exported WHERE format = 'spark';
SELECT bloom_import('\xaced00057724' || bytes, format, 'text') FROM exported WHERE format = 'guava';
SELECT bloom_import('PAR1\025\000', 'parquet', 'text');
SELECT bloom_import('/data/orders.parquet', 'parquet', 'text');
SELECT bloom_import_chunks('{1}', ARRAY[decode(repeat('01', 38), 'hex')], 'text');
SELECT refusal(bytes, 'redis')
FROM unnest(ARRAY['PARE\000', '[B@6d06d69c', $$b'abc'$$, '<memory at 0x7f00>', '{"type":"Buffer","data":[1]}', '\x80049500',
                  '\x1f8b0800', 'H4sIAAAAAAAA', '\x28b52ffd', '\x04224d18', '\x504b0304', 'REDIS0011\372',
                  '\x07813016e5a289bef804', '\x07816e5a2899f96dac01', '\x0107000000efbfbd']::bytea[]) bytes;

-- Chunks
CREATE TABLE chunks AS
SELECT c.* FROM (SELECT bloom_agg(i, 0.01, 1000, 'redis') AS f FROM generate_series(1, 5000) i) s, bloom_export_chunks(f) c;
SELECT bloom_import_chunks(array_agg(iterator), array_agg(data), 'bigint') FROM chunks WHERE iterator <> 1;
SELECT bloom_import_chunks(array_agg(iterator), array_agg(data), 'bigint') FROM chunks WHERE iterator <> 4505;
SELECT bloom_import_chunks(array_agg(iterator), array_agg(data), 'bigint') FROM chunks WHERE iterator < 5000;
SELECT bloom_import_chunks(array_agg(iterator), array_agg(data), 'bigint') FROM chunks, generate_series(1, 2);
SELECT bloom_import_chunks('{1}', array_agg(data), 'bigint') FROM chunks;
SELECT bloom_import_chunks('{1}', ARRAY[string_agg(data, '')], 'bigint') FROM chunks;
SELECT bloom_import_chunks('{1}', '{NULL}', 'bigint');

-- Key types
SELECT bloom_import(bytes, format, 'uuid') FROM exported WHERE format = 'guava';
SELECT bloom_agg(1.5, 0.01, NULL, 'parquet');
SELECT bloom_agg(1.5, 0.01, NULL, 'guava');
SELECT bloom_create(kind => 'parquet', key_type => 'timetz');
SELECT bloom_agg(interval '1 day', 0.01, NULL, 'parquet');
SELECT bloom_agg(true, 0.01, NULL, 'spark') WHERE false;
SELECT bloom_create(kind => 'redis') + ROW(1, 2);
SELECT bloom_create(kind => 'redis', key_type => 'char(3)');
SELECT bloom_create(kind => 'redis', key_type => 'text') @> 'a'::char(3);
SELECT bloom_create(kind => 'redis', key_type => 'text') @> 7;
SELECT bloom_create(kind => 'parquet', key_type => 'bytea') @> 19.99;
SELECT bloom_create(kind => 'parquet', key_type => 'bigint') @> timestamp '2024-01-01';
SELECT bloom_create(kind => 'guava', key_type => 'integer') @> 'seven';
SELECT bloom_create(kind => 'guava') + 1 + 5000000000;
SELECT bloom_create(kind => 'spark') + 1 + 0.5;
SELECT bloom_agg(timestamp '294276-01-01', 0.01, NULL, 'parquet');

-- Export
SELECT bloom_export(bloom_create());
SELECT bloom_export_chunks(bloom_create(kind => 'guava'));
SELECT bloom_export(bloom_agg(1, 0.01, 10, 'guava') | bloom_agg(2, 0.01, 1000, 'guava'));

-- Combining
SELECT bloom_agg(1, 0.01, 10, 'guava') | bloom_agg(1::bigint, 0.01, 10, 'guava');
SELECT bloom_agg(1, 0.01, 10, 'spark') | bloom_import('\x00000002000000070000002a000000010000000000000000', 'spark', 'bigint');

-- Unions with no target warn once they are full or useless, and an export once it is worse.
CREATE TABLE row_groups AS
SELECT i / 800 AS part, bloom_import(bloom_export(bloom_agg(i, 0.01, 800, 'guava')), 'guava', 'integer') AS f
FROM generate_series(0, 79999) i GROUP BY 1 ORDER BY 1;
SELECT (bloom_info(bloom_union_agg(f))).layers FROM row_groups WHERE part < 10;
SELECT (bloom_info(bloom_union_agg(f))).layers FROM row_groups, generate_series(1, 2) repeat GROUP BY repeat;
SELECT (bloom_info(bloom_union_agg(bloom_add_all(f, ARRAY(SELECT generate_series(-part * 800 - 800, -part * 800 - 1)))))).layers
FROM row_groups WHERE part < 10;
SELECT length(bloom_export(bloom_union_agg(f))) FROM row_groups WHERE part < 6 GROUP BY part % 2;
SELECT length(bloom_export(bloom_import(bytes, format, 'text') + 'a' | (bloom_import(bytes, format, 'text') + 'b')))
FROM exported WHERE format = 'parquet';
-- With a target, each says what its own result has.
SELECT length(bloom_export(bloom_agg(i, 0.01, 800, 'guava') | bloom_agg(-i, 0.01, 800, 'guava'))) FROM generate_series(1, 800) i;
SELECT length(bloom_export(bloom_agg(i, 0.01, 800, 'guava') | bloom_agg(-i, 0.01, 800, 'guava'))) FROM generate_series(1, 400) i;

-- More keys than the capacity
SELECT bloom_agg(i, 0.01, 100, 'guava') @> 1 FROM generate_series(1, 200) i;
SELECT bloom_add_all(bloom_create(0.01, 100, 'parquet'), array_agg(i)) @> 1 FROM generate_series(1, 400) i;
-- NONSCALING
SELECT layers FROM exported, bloom_info(bloom_add_all(
    bloom_import(set_byte(bytes, 12, 13), format, 'bigint'), ARRAY(SELECT generate_series(1, 30))))
WHERE format = 'redis';

DROP TABLE exported, chunks, row_groups;
DROP FUNCTION refusal;
