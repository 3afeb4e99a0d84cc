-- Binary COPY, and damaged bytes by every way into the type.
SELECT plan(43);

CREATE TABLE filters AS
SELECT bloom_agg(i) AS f FROM generate_series(1, 50000) i
UNION ALL SELECT bloom_agg(i) FROM generate_series(1, 0) i
UNION ALL SELECT bloom_create()
UNION ALL SELECT bloom_create_classic(13, 2) + ROW('a'::citext, 1)
UNION ALL SELECT bloom_add_all(bloom_create(0.1, 1), array_agg(i::text)) FROM generate_series(1, 500) i;

SELECT current_setting('data_directory') || '/filters.bin' AS file \gset
CREATE TABLE copied (LIKE filters);
COPY filters TO :'file' (FORMAT binary);
COPY copied FROM :'file' (FORMAT binary);
SELECT bag_eq('TABLE copied', 'TABLE filters', 'binary COPY is lossless');

CREATE TABLE damaged AS
SELECT name, bytes FROM CAST(bloom_create(0.01, 10) + 1 AS bytea) good, LATERAL (VALUES
    ('empty', ''::bytea), ('header only', substr(good, 1, 16)), ('cut short', substr(good, 1, length(good) - 1)),
    ('too long', good || '\x00'), ('signature', set_byte(good, 0, 0)), ('version', set_byte(good, 4, 2)),
    ('kind', set_byte(good, 5, 99)), ('layers', set_byte(good, 6, 255)), ('bits', set_byte(good, 23, 127)),
    ('hashes', set_byte(good, 40, 0)), ('body', set_bit(good, 500, 1 - get_bit(good, 500)))) v (name, bytes);

CREATE FUNCTION receive(bytes bytea, file text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('COPY (SELECT %L::bytea) TO %L (FORMAT binary)', bytes, file);
    EXECUTE format('COPY copied FROM %L (FORMAT binary)', file);
END $$;
SELECT throws_ok(query, state::char(5), 'invalid bloom filter', format('%s: %s', way, name))
FROM damaged, LATERAL (VALUES
    ('cast', format('SELECT %L::bytea::bloom', bytes), '22P03'),
    ('text', format('SELECT %L::bloom', '\x' || encode(bytes, 'hex')), '22P02'),
    ('receive', format('SELECT receive(%L, %L)', bytes, :'file'), '22P03')) v (way, query, state);
SELECT throws_ok(format('SELECT %L::bloom', input), '22P02', NULL, format('%L is not hexadecimal', input))
FROM unnest(ARRAY['', 'alice', '\x1', '\xzz', '\x1 2']) input;

SELECT current_setting('server_version_num')::int >= 160000 AS has_soft_errors \gset
\if :has_soft_errors
SELECT is(array_agg(pg_input_is_valid(input, 'bloom')), '{f,f,f,t}', 'input errors are soft')
FROM unnest(ARRAY['alice', '\xz', '\x00', bloom_create()::text]) input;
\else
SELECT skip('input errors are soft from PostgreSQL 16 on', 1);
\endif

-- As if the disk had damaged them: this function skips the validator.
CREATE FUNCTION unchecked(bytea) RETURNS bloom AS 'byteasend' LANGUAGE internal STRICT;
SELECT throws_ok(format(query, bytes), 'XX001', NULL, 'a damaged stored value: ' || query)
FROM damaged, unnest(ARRAY['SELECT unchecked(%L) @> 1', 'SELECT bloom_info(unchecked(%L))', 'SELECT unchecked(%L) + 1']) query
WHERE name = 'bits';
