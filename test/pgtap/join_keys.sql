-- Join filters hash a key as its join's operator compares it, for every type and collation.
SELECT plan(44);
\ir join_compare.psql

CREATE TYPE mood AS ENUM ();
SELECT format('ALTER TYPE mood ADD VALUE %L', 'm' || n) FROM generate_series(0, 39) n \gexec
CREATE TYPE pair AS (n numeric, t text);
CREATE DOMAIN whole AS int8 CHECK (VALUE > -100000);
CREATE DOMAIN label AS varchar(20);

-- Each side's values come from a number n, and the sides change places.  A scan may read its first page before
-- the filter is ready, so x has every key on a later page too.
CREATE FUNCTION joins_alike(one text, other text, condition text DEFAULT 'x.key = y.key') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    sides text[];
    batches text;
    problems text[];
BEGIN
    FOREACH sides SLICE 1 IN ARRAY ARRAY[[one, other], [other, one]] LOOP
        EXECUTE format('CREATE TABLE x AS SELECT id, CASE WHEN id %% 50 > 0 THEN %s END AS key
                        FROM generate_series(1, 600) id, mod(id, 30) n', sides[1]);
        EXECUTE format('CREATE TABLE y AS SELECT id, CASE WHEN id < 21 THEN %s END AS key
                        FROM generate_series(1, 21) id, mod(id * 2, 40) n', sides[2]);
        ANALYZE x, y;
        FOREACH batches IN ARRAY '{on,off}'::text[] LOOP
            problems := problems || coalesce(problem, CASE WHEN NOT has_rows THEN 'no rows' END,
                                             CASE WHEN NOT EXISTS (SELECT FROM probes_of(plan) WHERE place = 'x' AND removed > 100)
                                                  THEN 'no key was removed' END)
            FROM compare('SELECT x.id, y.id FROM x JOIN y ON ' || condition, 'bloomfilter.enable_batch_scan=' || batches);
        END LOOP;
        DROP TABLE x, y;
    END LOOP;
    RETURN is(array_remove(problems, NULL), '{}', format('%s with %s, on %s', one, other, condition));
END $$;

-- Negative numbers show a wrong widening.
SELECT joins_alike(format('(n - 10)::%s', one), format('(n - 10)::%s', other))
FROM (VALUES ('int2', 'int2'), ('int2', 'int4'), ('int2', 'int8'), ('int4', 'int8'), ('whole', 'int2'), ('int4', 'numeric')) v (one, other);

SELECT joins_alike(one, other) FROM (VALUES
    ('n::int8 << 32', 'n::int8 << 32'),
    ('n::oid', 'n::oid'),
    ($$CASE n WHEN 0 THEN '-0' WHEN 2 THEN 'NaN' WHEN 4 THEN 'Infinity' ELSE n / 4.0 END::float4$$,
     $$CASE n WHEN 2 THEN -'NaN'::float8 WHEN 4 THEN 'Infinity' ELSE n / 4.0 END::float8$$),
    ($$CASE n WHEN 0 THEN '-0'::float8 WHEN 2 THEN 'NaN' ELSE n END$$, $$CASE n WHEN 2 THEN -'NaN'::float8 ELSE n END$$),
    ('round(n, id % 4)', 'n * 1.00000'),
    ($$'k' || n$$, $$('k' || n)::name$$),
    ($$'k' || n$$, $$('k' || n)::varchar$$),
    ($$'é' || n$$, $$('é' || n)::char(8)$$),
    ($$('k' || n)::char(5)$$, $$('k' || n)::char(9)$$),
    ($$('k' || n || '  ')::varchar$$, $$('k' || n)::char(9)$$),
    ($$('k' || n)::label$$, $$('k' || n)::name$$),
    ($$repeat('k', n)$$, $$repeat('k', n)$$),
    ($$('Key' || n)::citext$$, $$('kEY' || n)::citext$$),
    ('int4send(n)', 'int4send(n)'),
    ('md5(n::text)::uuid', 'md5(n::text)::uuid'),
    ($$date '1999-12-20' + n$$, $$date '1999-12-20' + n$$),
    ($$timestamptz '1999-12-20' + n * interval '1 day'$$, $$timestamptz '1999-12-20' + n * interval '1 day'$$),
    ($$n * interval '1 day'$$, $$n * interval '24 hours'$$),
    ($$inet '10.0.0.0' + n$$, $$(inet '10.0.0.0' + n)::cidr$$),
    ($$('m' || n)::mood$$, $$('m' || n)::mood$$),
    ('ARRAY[n, NULL, 1.0]', 'ARRAY[n * 1.0, NULL, 1]'),
    ($$jsonb_build_object('a', n, 'b', 1.0)$$, $$jsonb_build_object('b', 1, 'a', n * 1.0)$$),
    ($$(n, NULL)::pair$$, $$(n * 1.0, NULL)::pair$$),
    ('numrange(n, n + 1)', 'numrange(n * 1.0, n + 1)')) v (one, other);

-- A key may be compressed or out of line on one side only.
SELECT joins_alike($$repeat(n::text, 4000)$$, $$repeat(n::text, 4000)$$);
CREATE TABLE outside (id int, key text);
ALTER TABLE outside ALTER key SET STORAGE external;
INSERT INTO outside SELECT id, repeat((id % 60)::text, 4000) FROM generate_series(1, 300) id;
CREATE TABLE compressed AS SELECT id, key || '' AS key FROM outside WHERE id < 10;
ANALYZE outside, compressed;
SELECT agrees('a key out of line with a compressed one', 'forward, at outside',
              'SELECT outside.id FROM outside JOIN compressed USING (key)');

SELECT joins_alike($$'Key' || n$$, $$'kEY' || n$$, 'lower(x.key) = lower(y.key)');
SELECT joins_alike($$jsonb_build_object('a', n)$$, $$jsonb_build_object('a', n::text)$$, $$x.key ->> 'a' = y.key ->> 'a'$$);
SELECT joins_alike($$'k' || n$$, $$'k' || n$$, 'x.key = y.key COLLATE "C"');

-- The types of several keys differ, and the two sides name them in another order.
CREATE TABLE wide AS SELECT id, a::int2 AS number, (a % 7)::text AS word, a % 3 * 1.0 AS amount FROM large;
CREATE TABLE narrow AS SELECT a % 3 * 1.000 AS amount, (a % 7)::text::name AS word, a::int8 AS number FROM small;
ANALYZE wide, narrow;
SELECT agrees('three keys of mixed types, with batch scans ' || batches, 'several keys, forward, backward',
              'SELECT id FROM wide JOIN narrow USING (word, number, amount)', 'bloomfilter.enable_batch_scan=' || batches)
FROM unnest('{on,off}'::text[]) batches;

-- An operator of the user's own has its own idea of equality, though its types are integers.
CREATE FUNCTION same_size(int, int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE STRICT AS 'BEGIN RETURN abs($1) = abs($2); END';
CREATE FUNCTION hash_size(int) RETURNS int LANGUAGE sql IMMUTABLE STRICT AS 'SELECT hashint4(abs($1))';
CREATE OPERATOR |=| (FUNCTION = same_size, LEFTARG = int, RIGHTARG = int, COMMUTATOR = |=|, HASHES, JOIN = eqjoinsel);
CREATE OPERATOR CLASS size_ops FOR TYPE int USING hash AS OPERATOR 1 |=|, FUNCTION 1 hash_size(int);
SELECT joins_alike('n', '-n', 'x.key |=| y.key');

CREATE FUNCTION not_distinct(int, int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN $1 IS NOT DISTINCT FROM $2; END';
CREATE OPERATOR ==? (FUNCTION = not_distinct, LEFTARG = int, RIGHTARG = int, COMMUTATOR = ==?, HASHES, JOIN = eqjoinsel);
CREATE OPERATOR CLASS not_distinct_ops FOR TYPE int USING hash AS OPERATOR 1 ==?, FUNCTION 1 hashint4(int);
SELECT probes_only('an operator that matches NULLs gets no filter', '', 'SELECT * FROM medium JOIN small ON medium.a ==? small.a');

SELECT EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i' AND collname = 'und-x-icu') AS has_icu \gset
\if :has_icu
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
SELECT joins_alike($$'Key' || n$$, $$'Key' || n$$, 'x.key = y.key COLLATE "und-x-icu"');
SELECT joins_alike($$'Key' || n$$, $$'kEY' || n$$, 'x.key = y.key COLLATE caseless');
SELECT joins_alike($$('Key' || n) COLLATE caseless$$, $$('kEY' || n)::varchar$$);
SELECT joins_alike($$('Key' || n)::char(8) COLLATE caseless$$, $$('kEY' || n)::char(9) COLLATE caseless$$);
SELECT joins_alike($$ARRAY['Key' || n] COLLATE caseless$$, $$ARRAY['kEY' || n] COLLATE caseless$$);
\else
SELECT skip('the server has no ICU', 5);
\endif
