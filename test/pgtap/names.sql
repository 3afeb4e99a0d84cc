-- A literal of over 63 bytes is cut when it is compared with a name, so a filter of names cuts it too.
SELECT plan(28);

CREATE TABLE literals AS
SELECT repeat('x', pad) || repeat(letter, 70) AS long FROM unnest('{a,ü,語}'::text[]) letter, generate_series(0, 2) pad;
CREATE TABLE names AS SELECT long::name AS name FROM literals;
\set long 'xüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüü'
SELECT is(count(*), 1::bigint, 'SQL finds the name by the literal') FROM names WHERE name = :'long';

CREATE TABLE filters AS
SELECT kind, bloom_agg(name, 1e-6, 1000, kind) AS f, bloom_agg('short' || md5(name COLLATE "default"), 1e-6, 1000, kind) AS of_text
FROM unnest('{blocked,classic,counting,cuckoo,static,parquet,guava,spark,redis}'::text[]) kind, names GROUP BY kind;
SELECT ok(f @> :'long' AND bloom_might_contain_all(f::text::bloom, ARRAY(SELECT long FROM literals)) AND
          NOT f @> repeat('b', 70) AND (bloom_info(f)).key_type = 'name', 'so does a filter of kind ' || kind)
FROM filters;
SELECT ok((bloom_create() + :'long'::name) @> :'long' AND (bloom_create(key_type => 'name') + :'long') @> :'long'::name AND
          bloom_agg(ROW(1, name), 1e-9) @> ROW(1, :'long'), 'however it was built')
FROM names;
SELECT ok(NOT bloom_agg(name::text, 1e-9) @> :'long', 'a filter of text cuts nothing') FROM names;
SELECT ok(bloom_import(bloom_export(bloom_agg(long, 0.01, NULL, 'guava')), 'guava', 'name') @> min(long),
          'nor does one that another system built')
FROM literals;

SET client_min_messages = error;
SELECT ok((f | of_text) = (of_text | f) AND (f | of_text) @> ('short' || md5(:'long'::name)) AND (f | of_text) @> :'long'::name,
          'names and text can be united in kind ' || kind)
FROM filters;
SELECT throws_ok(format('SELECT (%s) @> %L FROM filters WHERE kind = %L', combined, :'long', kind), '42622', NULL,
                 format('but %s of kind %s refuses a long key', combined, kind))
FROM unnest(ARRAY['f | of_text', 'of_text & f']) combined, unnest('{blocked,parquet}'::text[]) kind;
SELECT is((bloom_info(bloom_agg(ROW(name, 1, name)) | bloom_agg(ROW(name, 1, name::text)))).key_type,
          '(name, numeric, text or name)', 'each field of a row is joined on its own')
FROM names;

CREATE INDEX ON names USING bloomfilter (name) WITH (error_rate = 1e-9);
SELECT ok(bloom_index_might_contain('names', :'long') AND bloom_index_contains('names', :'long') AND
          bloom_index_snapshot('names') @> :'long' AND NOT bloom_index_might_contain('names', repeat('b', 70)),
          'an index of names cuts a literal');
