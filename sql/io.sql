-- A filter as text and as bytes, and the comparison of filters.
CREATE TABLE filters (name, f) AS
VALUES ('empty', bloom_create()), ('small', bloom_create(0.01, 10) + 1),
       ('of rows', bloom_create_classic(13, 2) + ROW('a'::text, 1)),
       ('grown', bloom_add_all(bloom_create(0.1, 1), ARRAY(SELECT generate_series(1, 5000))));

-- The text is always hexadecimal, and may come back in capitals and wrapped.
SET bytea_output = escape;
SELECT f FROM filters WHERE name = 'of rows';
SELECT name, f::text::bloom = f AS by_text, f::bytea::bloom = f AS by_bytea, f::text = '\x' || encode(f::bytea, 'hex') AS is_hex,
       (E' \t' || upper(regexp_replace(f::text, '(.{64})', E'\\1\r\n', 'g')) || E'\n')::bloom = f AS wrapped
FROM filters;
RESET bytea_output;

-- The functions behind those casts
SELECT name, bloom_in(bloom_out(f)) = f AS by_text, bloom_from_bytea(bloom_send(f)) = f AS by_bytea FROM filters;

-- An assignment needs no cast.
CREATE TABLE copies (bytes bytea, f bloom);
INSERT INTO copies (bytes) SELECT f FROM filters;
UPDATE copies SET f = bytes;
SELECT count(*) FROM filters JOIN copies USING (f);

-- Filters compare as their bytes do.
CREATE VIEW pairs (pair, a, b) AS
SELECT v.* FROM (SELECT f FROM filters ORDER BY f::bytea LIMIT 1) l (low), (SELECT f FROM filters ORDER BY f::bytea DESC LIMIT 1) h (high),
    LATERAL (VALUES ('low, high', low, high), ('low, low', low, low), ('high, low', high, low)) v;
SELECT pair, a = b AS "=", a <> b AS "<>", a < b AS "<", a <= b AS "<=", a > b AS ">", a >= b AS ">=" FROM pairs;
SELECT pair, bloom_eq(a, b), bloom_ne(a, b), bloom_lt(a, b), bloom_le(a, b), bloom_gt(a, b), bloom_ge(a, b),
       sign(bloom_cmp(a, b)) AS bloom_cmp
FROM pairs;
SELECT pair, bloom_hash(a) = bloom_hash(b) AS same_hash, bloom_hash_extended(a, 7) = bloom_hash_extended(b, 7) AS same_with_seed
FROM pairs;

-- So duplicates can be dropped, by sorting and by hashing.
SELECT count(DISTINCT f) FROM (SELECT f FROM filters UNION ALL SELECT f FROM copies) s;
SET enable_sort = off;
SELECT count(*) FROM (SELECT f FROM filters UNION SELECT f FROM copies) s;
RESET enable_sort;
SELECT amname, amvalidate(c.oid) FROM pg_opclass c JOIN pg_am am ON am.oid = opcmethod WHERE opcname = 'bloom_bytes_ops' ORDER BY 1;

DROP VIEW pairs;
DROP TABLE filters, copies;
