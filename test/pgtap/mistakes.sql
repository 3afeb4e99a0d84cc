-- A sound filter that comes in the wrong form, or by the wrong way, is refused with a hint that reads it.
SELECT plan(43);
SET client_min_messages = error;

-- The large ones are longer than the part of an input that is examined.
CREATE TABLE filters AS
SELECT format, keys, f, CASE format WHEN 'bloom' THEN f::bytea ELSE bloom_export(f) END AS bytes
FROM unnest('{bloom,parquet,guava,spark,redis}'::text[]) format, unnest('{40,70000}'::int[]) keys,
    LATERAL (SELECT bloom_agg(i::text, 0.01, NULL, replace(format, 'bloom', 'blocked')) FROM generate_series(1, keys) i) s (f);

CREATE TABLE inputs AS
SELECT format, keys, bytes, encoding, text, coalesce(convert_to(text, 'UTF8'), bytes) AS input
FROM filters, encode(bytes, 'hex') hex, encode(bytes, 'base64') base64, LATERAL (VALUES
    ('', NULL), ('starts with \x', '\x' || hex), ('doubled', '\\x' || hex), ('0x', '0x' || upper(hex)),
    ('without \x', hex || E'\n'), ('base64', base64), ('base64', translate(base64, E'+/\n=', '-_')),
    ('starts with \x and then as base64', encode(convert_to('\x' || hex, 'UTF8'), 'base64'))) v (encoding, text);

SET bytea_output = escape;
INSERT INTO inputs SELECT format, keys, bytes, 'escape', bytes::text, convert_to(bytes::text, 'UTF8') FROM filters;
RESET bytea_output;

CREATE FUNCTION refusal(call text, input anyelement, OUT state text, OUT detail text, OUT hint text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT %s FROM (SELECT $1) s (input)', call) USING input;
EXCEPTION WHEN data_exception THEN
    GET STACKED DIAGNOSTICS state = RETURNED_SQLSTATE, detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
END $$;

-- The bytes that the hint's SQL makes of the input.
CREATE FUNCTION follow(hint text, input anyelement) RETURNS bytea LANGUAGE plpgsql AS $$
DECLARE
    call text := substring(hint FROM '^(?:Read it|Decode each chunk) with (.*(?:\)|::bloom))(?:, naming.*|\. For a client.*|\.)$');
    bytes bytea;
BEGIN
    EXECUTE format('SELECT %s(%s)::bytea FROM (SELECT $1, regtype ''text'') s (input, key_type)',
                   CASE WHEN call ^@ 'bloom_import' THEN 'bloom_export' END, call)
    INTO bytes USING input;
    RETURN bytes;
END $$;

SELECT ok(bool_and((state = '22P03' AND strpos(detail, format) > 0 AND strpos(detail, encoding) > 0 AND
                    follow(hint, input) = bytes) IS TRUE),
          format('%s bytes given to the reader of %s', format, wanted))
FROM inputs, unnest('{bloom,parquet,guava,spark,redis}'::text[]) wanted,
    refusal(CASE wanted WHEN 'bloom' THEN 'input::bloom' ELSE format('bloom_import(input, %L, ''text'')', wanted) END, input)
WHERE (wanted <> format OR text IS NOT NULL) AND (keys = 40 OR wanted IN ('bloom', 'guava'))
GROUP BY format, wanted;

SELECT ok(bool_and((state = '22P02' AND strpos(detail, format) > 0 AND follow(hint, text) = bytes) IS TRUE),
          format('%s given as text', format))
FROM inputs, refusal('input::bloom', text)
WHERE text IS NOT NULL AND (format, encoding) <> ('bloom', 'starts with \x')
GROUP BY format;

SELECT is(follow(hint, chunk), data, format('a chunk as %s', encoding))
FROM filters, bloom_export_chunks(f), unnest('{hex,base64}'::text[]) encoding, convert_to(encode(data, encoding), 'UTF8') chunk,
    refusal($$bloom_import_chunks('{1}', ARRAY[input], 'text')$$, chunk)
WHERE format = 'redis' AND keys = 40 AND iterator = 1;

SELECT ok(follow(hint, bytes) = bytes, format('%s given as a chunk', format))
FROM filters, refusal($$bloom_import_chunks('{1}', ARRAY[input], 'text')$$, bytes) WHERE format <> 'redis' AND keys = 40;

SELECT alike(detail, '%converted to UTF-8%', format('%s that was taken for Latin-1', format))
FROM filters, refusal(CASE format WHEN 'bloom' THEN 'input::bloom' ELSE format('bloom_import(input, %L, ''text'')', format) END,
    (SELECT string_agg(CASE byte WHEN 0 THEN '\x00' ELSE convert(set_byte('x', 0, byte), 'LATIN1', 'UTF8') END, '' ORDER BY i)
     FROM generate_series(0, length(bytes) - 1) i, get_byte(bytes, i) byte))
WHERE keys = 40;

SELECT ok(bool_and(hint LIKE 'If this is a key%'), 'a key is not taken for an encoded filter')
FROM generate_series(1, 300) i,
    unnest(ARRAY[md5(i::text), '01' || md5(i::text), i::text, 'user' || i, 'PARENT' || i, encode(sha256(int4send(i)), 'base64')]) key,
    refusal('input::bloom', key);

SELECT ok(bool_and(state = '22P03'), 'any start of an encoded filter is refused')
FROM inputs, generate_series(0, 24) length, refusal('input::bloom', substr(input, 1, length)) WHERE keys = 40;
