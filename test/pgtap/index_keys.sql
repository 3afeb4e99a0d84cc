-- An index finds every key that the table has, of every type, built or inserted.
SELECT plan(83);
SET client_min_messages = warning;
CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
CREATE TYPE pair AS (a integer, b text);

CREATE TABLE key_types (type text, nth text);
INSERT INTO key_types VALUES
    ('smallint', 'i'), ('integer', 'i * 7919'), ('bigint', 'i * 1e12'), ('numeric', 'i / 8.0'),
    ('real', 'i / 8.0'), ('double precision', 'i / 7.0'), ('positive', 'i'),
    ('text', $$'ä' || i$$), ('varchar', 'i'), ('char(8)', 'i'), ('name', 'i::text'),
    ('citext', $$'Key' || i$$), ('bytea', 'int4send(i)'), ('uuid', 'md5(i::text)'),
    ('date', $$date '2000-01-01' + i$$), ('time', $$time '0:00' + i * interval '1 s'$$),
    ('timestamp', $$timestamp '2000-01-01' + i * interval '1 h'$$),
    ('timestamptz', $$timestamptz '2000-01-01 0:00+00' + i * interval '1 h'$$),
    ('interval', $$i * interval '1 h'$$), ('inet', $$inet '10.0.0.0' + i$$),
    ('cidr', $$inet '10.0.0.0' + i$$), ('macaddr', $$lpad(to_hex(i), 12, '0')$$),
    ('pair', $$ROW(i, nullif(i % 3, 0))$$);

-- Keys 1 to 200 are there at the build, up to 400 come later, and up to 600 never.
CREATE FUNCTION check_type(type text, nth text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE k AS SELECT i, (%s)::%s AS key FROM generate_series(1, 600) i', nth, type);
    CREATE TABLE t AS SELECT key FROM k WHERE i <= 200;
    CREATE INDEX t_key ON t USING bloomfilter (key);
    INSERT INTO t SELECT key FROM k WHERE i BETWEEN 201 AND 400;
    INSERT INTO t VALUES (NULL);
    RETURN NEXT is_empty($q$
        SELECT i FROM k WHERE (i <= 400) <> bloom_index_might_contain('t_key', key)
            OR (i <= 400) <> bloom_index_might_contain('t_key', key::text)
            OR (i <= 400) <> bloom_index_contains('t_key', key)
            OR (i <= 400) <> bloom_index_contains('t_key', key::text)
            OR (i <= 400) <> (SELECT bloom_index_snapshot('t_key')) @> key$q$,
        type || ': typed, as text, exactly and through a snapshot');
    RETURN NEXT results_eq(
        $q$SELECT bloom_index_might_contain_each('t_key', array_agg(key ORDER BY i)) FROM k$q$,
        $q$SELECT array_agg(i <= 400 ORDER BY i) FROM k$q$, type || ': as an array');
    DROP TABLE k, t;
END $$;
SELECT check_type(type, nth) FROM key_types;

-- Equal keys of other types and spellings.
CREATE TABLE mixed (i integer, n numeric, r real, t text, v varchar, c char(5), ci citext, m name);
INSERT INTO mixed VALUES (7, 7.50, 0.1, 'a ', 'a ', 'a', 'Émile', 'a');
SELECT format('CREATE INDEX %1$s ON mixed USING bloomfilter (%1$s)', c)
FROM unnest('{i,n,r,t,v,c,ci,m}'::text[]) c \gexec

SELECT ok(bloom_index_contains('i', 7::bigint) AND bloom_index_contains('i', 7.00)
          AND bloom_index_contains('i', ' 7 '), 'an integer by any number');
SELECT ok(bloom_index_contains('n', 7.5) AND NOT bloom_index_contains('n', 7), 'a numeric');
SELECT ok(bloom_index_contains('r', '0.1') AND bloom_index_contains('r', 0.1::real), 'a real');
SELECT is(bloom_index_contains('r', 0.1), (SELECT r = 0.1 FROM mixed), 'a real against a numeric, as in SQL');
SELECT ok(bloom_index_might_contain('t', 'a') AND NOT bloom_index_contains('t', 'a')
          AND bloom_index_contains('t', 'a '), 'exactly, text keeps its trailing spaces');
SELECT ok(bloom_index_contains('v', 'a'::char(3)) AND NOT bloom_index_contains('v', 'a'), 'varchar, as in SQL');
SELECT ok(bloom_index_contains('c', 'a  ') AND bloom_index_contains('c', 'a'::name), 'char(n) ignores them');
SELECT ok(bloom_index_contains('ci', 'éMILE'), 'citext ignores case');
SELECT ok(bloom_index_contains('m', 'a') AND bloom_index_contains('m', 'a'::char(2)), 'name');
SELECT throws_ok($$SELECT bloom_index_might_contain('i', now())$$, '42804', NULL, 'a key of another family');

-- With a child that has no index, every key is a maybe and goes to the table.
CREATE TABLE mixed_child () INHERITS (mixed);
SELECT ok(bloom_index_might_contain('i', 7.4), 'no filter for some rows');
SELECT is(ARRAY(SELECT bloom_index_contains('i', key) FROM unnest('{7.0,7.4,6.5,1e30,-1e30,NaN,Infinity}'::numeric[]) key),
          '{t,f,f,f,f,f,f}', 'numbers that no integer equals');

-- Several columns, expressions and predicates.
CREATE TABLE people (id integer, name text, tag pair, active boolean);
INSERT INTO people VALUES (1, 'Ann', (1, 'x'), true), (2, NULL, NULL, false), (NULL, NULL, (NULL, NULL), NULL);
CREATE INDEX by_both ON people USING bloomfilter (id, name);
CREATE INDEX by_expressions ON people USING bloomfilter ((id + 1), active, lower(name)) WHERE active;
CREATE INDEX by_nested ON people USING bloomfilter (id, tag);
CREATE INDEX by_flag ON people USING bloomfilter (active);

SELECT ok(bloom_index_contains('by_both', (1, 'Ann')) AND bloom_index_contains('by_both', '(1,Ann)')
          AND NOT bloom_index_might_contain('by_both', (2, 'Ann')), 'several columns are one row');
SELECT ok(bloom_index_contains('by_both', (2, NULL)) AND bloom_index_contains('by_both', (NULL, NULL))
          AND NOT bloom_index_contains('by_both', (1, NULL)), 'a NULL field matches a NULL');
SELECT ok(bloom_index_contains('by_nested', (1, (1, 'x'))) AND bloom_index_contains('by_nested', (2, NULL::pair))
          AND bloom_index_contains('by_nested', (NULL, (NULL, NULL))), 'a row in a row');
SELECT ok(bloom_index_contains('by_flag', true) AND bloom_index_contains('by_flag', 'no'), 'boolean');
SELECT throws_ok($$SELECT bloom_index_might_contain('by_both', 1)$$, '42804', NULL, 'one column of two');
SELECT ok(bloom_index_contains('by_expressions', (2, true, 'ann'))
          AND NOT bloom_index_might_contain('by_expressions', (2, true, 'Ann')), 'the key is the expression''s value');
UPDATE people SET active = false WHERE id = 1;
SELECT ok(NOT bloom_index_contains('by_expressions', (2, true, 'ann'))
          AND NOT bloom_index_contains('by_expressions', (2, false, 'ann')), 'only the predicate''s rows count');
UPDATE people SET active = true WHERE id = 2;
SELECT ok(bloom_index_contains('by_expressions', (3, true, NULL)), 'a row that comes to meet the predicate');

-- The exact query depends on no setting and no search path.
CREATE SCHEMA "odd schema";
CREATE TABLE "odd schema"."t; --" ("a b" citext, day date);
INSERT INTO "odd schema"."t; --" VALUES ('It''s', '2020-02-01');
CREATE INDEX odd ON "odd schema"."t; --" USING bloomfilter ("a b") WHERE day = '2020-02-01';
SET search_path = '';
SET datestyle = 'SQL, DMY';
SELECT public.bloom_index_contains('"odd schema".odd', 'IT''S') AS found \gset
RESET search_path;
SET datestyle = 'SQL, MDY';
ALTER TABLE "odd schema"."t; --" RENAME "a b" TO c;
SELECT ok(:'found' AND bloom_index_contains('"odd schema".odd', 'IT''S'), 'odd names, off the search path');
RESET datestyle;

-- A composite type can change under an index, with no rewrite.
ALTER TYPE pair DROP ATTRIBUTE b, ADD ATTRIBUTE c text;
SELECT ok(bloom_index_contains('by_nested', (1, (1, NULL))), 'a key whose type was altered');
SET client_min_messages = error;
SELECT lives_ok('INSERT INTO people (id) VALUES (9)', 'does not keep rows out of the table');
SET client_min_messages = warning;
SELECT ok(bloom_index_contains('by_nested', (9, NULL::pair)), 'and they are found');
SELECT ok(needs_reindex, 'the view says so') FROM bloom_indexes WHERE index_name = 'by_nested'::regclass;
REINDEX INDEX by_nested;
SELECT ok(bloom_index_might_contain('by_nested', (1, (1, NULL)))
          AND NOT bloom_index_might_contain('by_nested', (1, (1, 'x'))), 'until it is rebuilt');

-- It can even stop being a key for a while, and then hash as it did before.
CREATE TYPE single AS (a integer);
CREATE TABLE singles (s single);
CREATE INDEX by_single ON singles USING bloomfilter (s);
ALTER TYPE single ADD ATTRIBUTE j jsonb;
SET client_min_messages = error;
SELECT lives_ok('INSERT INTO singles VALUES ((1, NULL))', 'a row whose key cannot be hashed');
SET client_min_messages = warning;
ALTER TYPE single DROP ATTRIBUTE j;
SELECT ok(bloom_index_might_contain('by_single', ROW(1)), 'is not missed when it can be again');
SELECT ok(needs_reindex AND error_rate = 1, 'as the index is marked') FROM bloom_indexes WHERE index_name = 'by_single'::regclass;

CREATE TABLE refused (j jsonb, a integer[]);
SELECT throws_ok('CREATE INDEX ON refused USING bloomfilter (j)', '42804', NULL, 'jsonb is no key');
SELECT throws_ok('CREATE INDEX ON refused USING bloomfilter (a)', '42804', NULL, 'nor is an array');

-- With no partition there is no build to refuse the key.  A failed concurrent one is alike.
SELECT format('CREATE TYPE wide AS (%s)', string_agg(format('f%s integer', i), ', ')) FROM generate_series(1, 253) i \gexec
CREATE TABLE unbuilt (i integer, j jsonb, r refused, w wide) PARTITION BY LIST (i);
SELECT format('CREATE INDEX unbuilt_%s ON unbuilt USING bloomfilter (%s)', left(key, 1), key)
FROM unnest('{j,r,w,"i, w"}'::text[]) key \gexec
SELECT is(ARRAY(SELECT index_name::text FROM bloom_indexes WHERE table_name = 'unbuilt'::regclass), '{unbuilt_w}',
          'the view passes over an index that can have no keys');
SELECT throws_ok($$SELECT bloom_index_might_contain('unbuilt_j', 1)$$, '42804', NULL, 'and a probe says why');

SELECT EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i' AND collname = 'und-x-icu') AS has_icu \gset
\if :has_icu
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
ALTER TABLE refused ADD s text COLLATE caseless;
ALTER TABLE unbuilt ADD s text COLLATE caseless;
CREATE INDEX unbuilt_s ON unbuilt USING bloomfilter (s);
SELECT is_empty($$SELECT 1 FROM bloom_indexes WHERE index_name = 'unbuilt_s'::regclass$$, 'also for its collation');
SELECT throws_ok('CREATE INDEX ON refused USING bloomfilter (s)', '0A000', NULL, 'a nondeterministic collation is refused');
CREATE INDEX bytewise ON refused USING bloomfilter (s COLLATE "C");
CREATE TABLE refused_child () INHERITS (refused);
INSERT INTO refused (s) VALUES ('a');
SELECT ok(bloom_index_contains('bytewise', 'a') AND NOT bloom_index_contains('bytewise', 'A'),
          'an index with its own collation compares by it');
SELECT is((SELECT count(*) FROM refused WHERE s = 'A'), 1::bigint, 'and is no gate for a query that does not');
\else
SELECT skip('the server has no ICU', 4);
\endif
