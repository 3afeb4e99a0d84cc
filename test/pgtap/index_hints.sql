-- The expression that a hint of CREATE INDEX names can be indexed, for every type there is.
SELECT plan(16);
SET client_min_messages = warning;
CREATE TYPE mood AS ENUM ('glad', 'sad');
CREATE DOMAIN some_mood AS mood;
CREATE DOMAIN tags AS text[];
CREATE TYPE with_jsonb AS (n integer, j jsonb);
CREATE TYPE nested AS (inner_row with_jsonb);
CREATE TYPE with_json AS (n integer, j json);

SELECT EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i' AND collname = 'und-x-icu') AS has_icu \gset
\if :has_icu
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE DOMAIN caseless_text AS text COLLATE caseless;
CREATE DOMAIN caseless_name AS name COLLATE caseless;
CREATE DOMAIN caseless_citext AS citext COLLATE caseless;
CREATE TYPE with_caseless AS (s text COLLATE caseless);
\endif

-- The hint for a column of this type, or NULL if it can be indexed as it is.
CREATE FUNCTION hint_for(type regtype) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    DROP TABLE IF EXISTS t;
    EXECUTE format('CREATE TEMPORARY TABLE t (key %s)', type);
    BEGIN
        CREATE INDEX ON t USING bloomfilter (key) WITH (capacity = 1);
    EXCEPTION WHEN datatype_mismatch OR feature_not_supported THEN
        GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    END;
    RETURN hint;
END $$;

CREATE FUNCTION expression_in(hint text) RETURNS text
RETURN substring(hint FROM '(?:[Ii]ndex|such as) (\S*\(key.*\))');

CREATE TABLE types AS
SELECT oid::regtype AS type FROM pg_type
WHERE typnamespace IN ('pg_catalog'::regnamespace, 'public'::regnamespace) AND typtype <> 'p'
  AND (typtype <> 'c' OR typname ~ '^(with_|nested)')
  AND (typcategory <> 'A' OR typarray <> 0 OR typname IN ('_text', '_int4', '_mood', '_jsonb', '_json', '_point'));
CREATE TABLE hints AS SELECT type, hint_for(type) AS hint FROM types;

-- The error from following the hint, or NULL.  Each major has its own number of types, so they are one test.
CREATE FUNCTION failure_to_follow(type regtype) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    expression text := expression_in(hint_for(type));
BEGIN
    EXECUTE format('CREATE INDEX followed ON t USING bloomfilter (%s) WITH (capacity = 1)', expression);
    RETURN NULL;
EXCEPTION WHEN OTHERS THEN
    RETURN expression || ': ' || SQLERRM;
END $$;
CREATE TABLE attempts AS SELECT type, failure_to_follow(type) AS failure FROM hints WHERE expression_in(hint) IS NOT NULL;
SELECT cmp_ok(count(*), '>', 60::bigint, 'the hints for many types name an expression') FROM attempts;
SELECT is_empty('SELECT * FROM attempts WHERE failure IS NOT NULL', 'each such expression can be indexed');

SELECT set_eq('SELECT type::text FROM hints WHERE hint IS NOT NULL AND expression_in(hint) IS NULL AND type::text !~ ''^(pg_|gts)''',
              ARRAY['json[]', 'point[]', 'with_json'], 'only these have no such expression');
SELECT alike(hint, 'The elements of an array cannot be indexed.%', type || ': the hint is clear about elements')
FROM hints WHERE type::text IN ('text[]', 'json[]', 'tags');

-- A row is found by any value that equals its own.
CREATE FUNCTION finds(type regtype, stored text, equal text, other text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    expression text := expression_in(hint_for(type));
    answers boolean[];
BEGIN
    EXECUTE format('CREATE INDEX followed ON t USING bloomfilter (%s); INSERT INTO t VALUES (%L)', expression, stored);
    SET LOCAL extra_float_digits = -10;
    EXECUTE format('SELECT array_agg(bloom_index_might_contain(''followed'', %s)) FROM (VALUES (%L::%s), (%L)) v (key)',
                   expression, equal, type, other) INTO answers;
    RESET extra_float_digits;
    RETURN NEXT is(answers, '{t,f}', type || ': an equal value is found, and another is not');
END $$;
SELECT finds('mood', 'glad', 'glad', 'sad');
SELECT finds('some_mood', 'glad', 'glad', 'sad');
SELECT finds('jsonb', '{"a": 1.0}', '{"a": 1}', '{"a": 2}');
SELECT finds('numeric[]', '{1.0,2}', '{1,2.00}', '{1}');
SELECT finds('numrange', '[1.0,2)', '[1,2.0)', '[1,3)');
SELECT finds('with_jsonb', '(1,1.0)', '(1,1)', '(1,2)');
SELECT finds('money', '1', '1.00', '2');
SELECT finds('point', '(0.123456789,1)', '(0.123456789,1)', '(1,1)');
\if :has_icu
SELECT finds('caseless_text', 'Ann', 'ANN', 'Bob');
SELECT finds('with_caseless', '(Ann)', '(ANN)', '(Bob)');
\else
SELECT skip('the server has no ICU', 2);
\endif
