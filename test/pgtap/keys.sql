-- Values that are equal in SQL are one key, whichever type built the filter.
SELECT plan(71);

CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN email AS citext;
CREATE TYPE pair AS (id int, name text);
CREATE DOMAIN checked_pair AS pair;

-- The answer of every way to build and to probe, or NULL if they differ.  At this
-- rate, another key does not match by chance.
CREATE FUNCTION answer(stored text, probe text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    answers boolean[];
BEGIN
    EXECUTE format($q$
        SELECT array_agg(DISTINCT answer)
        FROM (VALUES ((SELECT bloom_agg(%1$s, 1e-9))), (bloom_create(1e-9, 1) + %1$s),
                     (bloom_add_all(bloom_create(1e-9, 1, 'classic'), ARRAY[%1$s]))) filters (f),
            unnest(ARRAY[f @> %2$s, %2$s <@ f, bloom_might_contain(f, %2$s), f && ARRAY[%2$s]]) answer$q$,
        stored, probe) INTO answers;
    RETURN CASE WHEN cardinality(answers) = 1 THEN answers[1] END;
END $$;

-- Each group is one key.  No two groups of a family are.
CREATE TABLE spellings (family text, spelled text[]);
INSERT INTO spellings VALUES
    ('number', ARRAY['7::int2', '7', '7::int8', '7.00', '7::positive', '70e-1']),
    ('number', ARRAY['(-7)::int2', '(-7)', '(-7)::int8', '(-7.0)']),
    ('number', ARRAY['0', '0.000', '(-0.0)']),
    ('number', ARRAY['4294967289', '4294967289.0']),
    ('number', ARRAY['100000000', '1e8', '100000000.000']),
    ('number', ARRAY['9223372036854775807', '9223372036854775807.0']),
    ('number', ARRAY['(-9223372036854775808)::int8', '(-9223372036854775808.0)']),
    ('number', ARRAY['9223372036854775808', '9223372036854775808.00']),
    ('number', ARRAY['7.5', '7.50000', 'round(7.5, 300)']),
    ('number', ARRAY['(-7.5)']),
    ('number', ARRAY['0.00075']),
    ('number', ARRAY['1e400', 'round(1e400, 100)']),
    ('number', ARRAY[$$'NaN'::numeric$$]),
    ('number', ARRAY[$$'Infinity'::numeric$$]),
    ('number', ARRAY[$$'-Infinity'::numeric$$]),
    ('float', ARRAY['0::float8', $$'-0'::float8$$, $$'-0'::float4$$]),
    ('float', ARRAY[$$'NaN'::float8$$, $$(-'NaN'::float8)$$, $$'NaN'::float4$$, $$('inf'::float8 - 'inf')$$]),
    ('float', ARRAY['1.5::float8', '1.5::float4']),
    ('float', ARRAY[$$'inf'::float8$$, $$'inf'::float4$$]),
    ('text', ARRAY[$$'a'$$, $$'a '::varchar$$, $$'a'::char(3)$$, $$'a'::name$$, $$'a' COLLATE "C"$$]),
    ('text', ARRAY[$$'A'$$]),
    ('text', ARRAY[$$' a'$$]),
    ('text', ARRAY[$$''$$, $$''::char(2)$$]),
    ('citext', ARRAY[$$'Ärger'::citext$$, $$'äRGER'::citext$$, $$'ÄRGER'::email$$]),
    ('citext', ARRAY[$$'arger'::citext$$, $$'ARGER'::citext$$]),
    ('citext', ARRAY[$$'@k['::citext$$, $$'@K['::citext$$, $$U&'@\212A['::citext$$]),
    ('citext', ARRAY[$$'`k{'::citext$$]),
    ('bytea', ARRAY[$$'\x6120'::bytea$$]),
    ('bytea', ARRAY[$$'\x61'::bytea$$]),
    ('interval', ARRAY[$$interval '1 day'$$, $$interval '24 hours'$$, $$interval '2 days -24 hours'$$]),
    ('interval', ARRAY[$$interval '1 month'$$, $$interval '30 days'$$, $$interval '720 hours'$$]),
    ('interval', ARRAY[$$interval '-1 hour'$$, $$interval '-1 day +23 hours'$$]),
    ('timestamptz', ARRAY[$$timestamptz '2024-01-01 12:00+00'$$, $$timestamptz '2024-01-01 13:00+01'$$]),
    ('timestamptz', ARRAY[$$timestamptz 'infinity'$$]),
    ('inet', ARRAY[$$inet '10.0.0.0/8'$$, $$cidr '10/8'$$]),
    ('inet', ARRAY[$$inet '10.0.0.0'$$]),
    ('inet', ARRAY[$$inet '::ffff:10.0.0.0'$$]),
    ('row', ARRAY[$$ROW(1, 'a'::text)$$, $$ROW(1::int8, 'a'::char(4))$$, $$ROW(1, 'a')::pair$$, $$ROW(1, 'a')::checked_pair$$]),
    ('row', ARRAY[$$ROW(1, NULL::text)$$, $$ROW(1, NULL)::pair$$]),
    ('row', ARRAY[$$ROW(1, ''::text)$$]),
    ('row', ARRAY[$$ROW(NULL::int, 'a'::text)$$]),
    ('fields', ARRAY[$$ROW('ab'::text, 'c'::text)$$]),
    ('fields', ARRAY[$$ROW('a'::text, 'bc'::text)$$]),
    ('fields', ARRAY[$$ROW('c'::text, 'ab'::text)$$]),
    ('fields', ARRAY[$$ROW(NULL::text, 'c'::text)$$]),
    ('fields', ARRAY[$$ROW('c'::text, NULL::text)$$]);

SELECT is_empty(format($$
    SELECT stored, probe
    FROM spellings a JOIN spellings b USING (family), unnest(a.spelled) stored, unnest(b.spelled) probe
    WHERE family = %L AND answer(stored, probe) IS DISTINCT FROM (a.spelled = b.spelled)$$, family),
    family || ' keys match just when they are equal')
FROM spellings GROUP BY family ORDER BY family;

CREATE TABLE findings AS
SELECT * FROM (VALUES
    ('7::float8', '7::int2'), ('7::float8', '7'), ('0.1::float8', '0.1'), ('0.5::float4', '0.5'),
    ('9007199254740992::float8', '9007199254740993'), ('16777216::float4', '16777216::int8'),
    ($$'Alice'::citext$$, $$'aLICE'$$), ($$'Alice'::citext$$, $$'aLICE'::varchar$$),
    ($$ROW(1, 'Alice'::citext)$$, $$ROW(1.0, 'ALICE'::text)$$),
    ($$ROW(1, ROW(2, 3::float8))$$, $$ROW(1, ROW(2, 3))$$),
    -- Text is read as the filter's type.
    ('42', $$'42'$$), ('42', $$E' 42.0\r\n'$$), ('0.1::float4', $$'0.1'$$), ('true', $$' YES'$$),
    ($$'\x00ff'::bytea$$, $$'\x00FF'$$),
    ($$uuid 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'$$, $$' A0EEBC999C0B4EF8BB6D6BB9BD380A11 '$$),
    ($$date '2024-02-03'$$, $$'2024-02-03'$$), ($$date 'infinity'$$, $$'Infinity'$$),
    ($$time '04:05'$$, $$'04:05:00'$$), ($$timestamp '2024-02-03 04:05'$$, $$'2024-02-03t04:05:00.000'$$),
    ($$timestamptz '2024-02-03 04:05+00'$$, $$'2024-02-03T04:05:00Z'$$),
    ($$timestamptz '2024-02-03 04:05+00'$$, $$'2024-02-03 09:35+05:30'$$),
    ($$interval '1 day'$$, $$'PT24H'$$), ($$inet '10.1.2.3'$$, $$'10.1.2.3/32'$$),
    ($$macaddr '08:00:2b:01:02:03'$$, $$'08-00-2B-01-02-03'$$),
    ($$ROW(1, 'a b'::text)$$, $$'(1,"a b")'$$), ($$ROW(1, NULL::text)$$, $$'(1,)'$$),
    ($$ROW(1, date '2024-02-03')$$, $$ROW('1'::text, '2024-02-03'::text)$$)) pairs (stored, probe);
SELECT ok(answer(stored, probe), format('%s is found by %s', stored, probe)) FROM findings;

-- The same through a filter table of the stored key's type.  A row needs a named type.
CREATE FUNCTION table_answers(stored text, probes text[]) RETURNS boolean[] LANGUAGE plpgsql AS $$
DECLARE
    type regtype;
    probe text;
    answer boolean;
    answers boolean[];
BEGIN
    EXECUTE format('SELECT pg_typeof(coalesce(%s))', stored) INTO type;
    IF type = 'record'::regtype THEN
        EXECUTE format('CREATE VIEW fields (f1, f2) AS SELECT %s', substring(stored FROM '^ROW\((.*)\)$'));
        type := to_regtype('fields');
    END IF;
    EXECUTE format('SELECT bloom_table_add(bloom_table_create(%L, $1, 1e-9), %s)', 'pg_temp.seen', stored) USING type;
    FOREACH probe IN ARRAY probes LOOP
        EXECUTE format('SELECT nullif(bloom_table_might_contain($1, %1$s), NOT (bloom_table_might_contain_each($1, ARRAY[%1$s]))[1])', probe)
        INTO answer USING to_regclass('seen');
        answers := answers || answer;
    END LOOP;
    RAISE assert_failure;
EXCEPTION WHEN assert_failure THEN
    RETURN answers;
END $$;
SELECT is_empty($$
    SELECT stored FROM spellings a, unnest(a.spelled) stored, LATERAL (
        SELECT array_agg(probe) AS probes, array_agg(a.spelled = b.spelled) AS equal
        FROM spellings b, unnest(b.spelled) probe WHERE b.family = a.family) others
    WHERE table_answers(stored, probes) IS DISTINCT FROM equal$$, 'keys of a filter table match just when they are equal');
SELECT is_empty($$SELECT * FROM findings WHERE stored NOT LIKE '%ROW%ROW%' AND table_answers(stored, ARRAY[probe]) IS DISTINCT FROM '{t}'$$,
                'and are found by the same other types');

SELECT throws_ok(format('SELECT answer(%L, %L)', stored, probe), state::char(5), NULL,
                 format('%s refuses %s', stored, probe))
FROM (VALUES
    ('1', '1::float8', '42804'), ($$'1'$$, '1', '42804'), ('1', $$'1'::citext$$, '42804'),
    ('now()', 'now()::timestamp', '42804'), ('now()::timestamp', 'current_date', '42804'),
    ($$'a'$$, $$'a'::bytea$$, '42804'), ('ROW(1, 2)', 'ROW(1, 2, 3)', '42804'), ('ROW(1, 2)', '1', '42804'),
    ('ROW(1, 2)', 'ROW(1, true)', '42804'), ('1', $$'one'$$, '22P02'),
    ('current_date', $$'today'$$, '22007'), ('current_date', $$'01/02/2024'$$, '22007'),
    ('localtime', $$'now'$$, '22007'), ('now()', $$'2024-02-03 04:05'$$, '22007'),
    ('now()', $$'2024-02-03 04:05 IST'$$, '22007'), ($$interval '1 day'$$, $$'-1 2:03:04'$$, '22007'),
    ($$'\x5c5c'::bytea$$, $$'\\'$$, '22P02'), ('ROW(current_date)', $$'(today)'$$, '22007')) pairs (stored, probe, state);

SELECT ok(answer($$'Alice'::text$$, $$'Alice'::citext$$) AND NOT answer($$'Alice'::text$$, $$'alice'::email$$) AND
          answer($$ROW(1, 'Alice'::varchar)$$, $$ROW(1, 'Alice'::citext)$$) AND 'Alice'::text <> 'alice'::citext,
          'citext probes a filter of text as = compares them');
SELECT throws_ok(query, '42804', NULL, 'but citext cannot change one: ' || query)
FROM unnest(ARRAY[$$SELECT bloom_agg('a') + 'B'::citext$$, $$SELECT bloom_add_all(bloom_agg('a'), '{B}'::citext[])$$,
                  $$SELECT bloom_agg(ROW(1, 'a'::text)) + ROW(1, 'B'::citext)$$,
                  $$SELECT bloom_agg('a', 0.01, 1, 'counting') - 'a'::citext$$]) query;
CREATE TABLE people AS SELECT 'Alice'::text AS name;
CREATE INDEX ON people USING bloomfilter (name);
SELECT ok(bloom_index_contains('people', 'Alice'::citext) AND NOT bloom_index_contains('people', 'alice'::citext),
          'and an index of text too');

SET datestyle = 'SQL, DMY';
SET timezone = 'Asia/Tokyo';
SELECT ok(answer($$make_date(2024, 2, 3)$$, $$'2024-02-03'$$) AND
          answer('to_timestamp(0)', $$'1970-01-01T00:00Z'$$), 'settings do not change a text key');

CREATE TABLE long_keys (compressed text, external text, number numeric);
ALTER TABLE long_keys ALTER external SET STORAGE external;
INSERT INTO long_keys SELECT repeat('key', n), repeat('key', n), repeat('123', n)::numeric FROM unnest('{1,2000,40000}'::int[]) n;
SELECT ok(bloom_agg(compressed, 1e-9) = bloom_agg(external, 1e-9) AND count(pg_column_compression(compressed)) = 2 AND
          bloom_might_contain_all(bloom_agg(compressed, 1e-9), ARRAY[repeat('key', 2000), repeat('key', 40000)]) AND
          bloom_agg(number, 1e-9) @> repeat('123', 40000)::numeric AND
          bloom_agg(ROW(compressed, 1), 1e-9) @> ROW(repeat('key', 40000), 1),
          'compressed and out-of-line keys hash as their values')
FROM long_keys;

CREATE TABLE altered (a int, dropped int, b text);
INSERT INTO altered VALUES (1, 2, 'b');
ALTER TABLE altered DROP dropped, ADD c int DEFAULT 3;
SELECT ok(bloom_agg(altered, 1e-9) @> ROW(1, 'b', 3), 'a row has its added columns and not its dropped ones') FROM altered;

SELECT EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i' AND collname = 'und-x-icu') AS has_icu \gset
\if :has_icu
CREATE COLLATION ignoring_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
SELECT throws_ok(query, '0A000', NULL, 'a nondeterministic collation is refused: ' || query)
FROM unnest(ARRAY[$$SELECT bloom_agg('a' COLLATE ignoring_case)$$, $$SELECT bloom_agg('a') @> 'A' COLLATE ignoring_case$$,
                  $$SELECT bloom_agg(ROW(1, 'a' COLLATE ignoring_case))$$,
                  $$SELECT bloom_agg('a') && ARRAY['A' COLLATE ignoring_case]$$]) query;
\else
SELECT skip('the server has no ICU', 4);
\endif
