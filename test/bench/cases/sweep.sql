-- Each way of calling, for each family of keys and each kind, in nanoseconds per
-- key beyond what the query costs without the filter.  ROWS sets the size.
\ir ../one_process.sql
\getenv rows ROWS
\if :{?rows} \else \set rows 200000 \endif
SET work_mem = '256MB';

CREATE TEMP TABLE families (family text, expression text);
INSERT INTO families VALUES
    ('integer', 'i'), ('numeric', 'i * 1.37'), ('double', 'i * 1.37::float8'), ('text', bench.key('text', 'i')),
    ('url', bench.key('url', 'i')), ('citext', '(' || bench.key('text', 'i') || ')::citext'),
    ('uuid', bench.key('uuid', 'i')), ('timestamptz', 'to_timestamp(i)'), ('interval', $$i * interval '1 min'$$),
    ('inet', $$inet '10.0.0.0' + i$$), ('row', $$ROW(i, 'name' || i)::bench.pair$$), ('100 repeats', 'i / 100');
SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS citext;
DO $$BEGIN CREATE TYPE bench.pair AS (id int, name text); EXCEPTION WHEN duplicate_object THEN END$$;

CREATE FUNCTION pg_temp.extra(n float8, baseline text, VARIADIC queries text[]) RETURNS text
RETURN (SELECT string_agg(format('%9s', round(((s - every[1]) * 1e9 / n)::numeric)), '' ORDER BY place)
        FROM bench.seconds_within('0.3 s', baseline || queries) every, unnest(every[2:]) WITH ORDINALITY t (s, place));

CREATE FUNCTION pg_temp.line(family text, expression text, kind text, n int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    name text := format('sweep_%s_%s', replace(family, ' ', '_'), n);
    keys text := bench.table_of(name, format('SELECT %s AS key FROM generate_series(1, %s) i', expression, n));
    arrays text := bench.table_of(name || '_array', format('SELECT array_agg(key) AS keys FROM %s', keys));
    f text := format('(SELECT f FROM %s)', bench.table_of(name || kind,
                     format('SELECT bloom_agg(key, 0.01, NULL, %L) AS f FROM %s', kind, keys)));
    addable boolean := (SELECT can_add FROM bloom_plan(0.01, 1) p WHERE p.kind = line.kind);
BEGIN
    RETURN format('%-24s', family || ', ' || kind) ||
        pg_temp.extra(n, bench.scan(keys),
            format('SELECT bloom_agg(key, 0.01, %s, %L) IS NULL FROM %s', n, kind, keys),
            format('SELECT bloom_agg(key, 0.01, NULL, %L) IS NULL FROM %s', kind, keys),
            format('SELECT count(%s @> key) FROM %s', f, keys)) ||
        pg_temp.extra(n, format('SELECT cardinality(keys) FROM %s', arrays),
            format('SELECT bloom_might_contain_all(%s, keys) FROM %s', f, arrays),
            format('SELECT %s IS NULL FROM %s', CASE WHEN addable THEN
                   format('bloom_add_all(bloom_create(0.01, %s, %L), keys)', n, kind) ELSE 'cardinality(keys)' END, arrays));
END $$;

SELECT format('%-24s%9s%9s%9s%9s%9s', '', 'build', 'self-size', 'probe', 'array', 'add_all');
SELECT pg_temp.line(family, expression, 'blocked', :rows) FROM families;
SELECT pg_temp.line(family, expression, kind, :rows)
FROM bloom_plan(0.01, 1), families
WHERE kind <> 'blocked' AND (family IN ('integer', 'url') OR family = '100 repeats' AND kind <> 'cuckoo');

\echo
\echo 'Groups, per row:        self-size capacity'
SELECT format('%-24s', size || ' rows a group') || pg_temp.extra(:rows, format(query, 'count(key)'),
    format(query, 'bloom_agg(key)'), format(query, format('bloom_agg(key, 0.01, %s)', size)))
FROM unnest('{1,3,30,1000}'::int[]) size,
    format('SELECT count(f) FROM (SELECT %%s AS f FROM sweep_integer_%s GROUP BY key / %s) s', :rows, size) query;

\echo
\echo 'Per call, for a filter of 10 keys, 10,000 and a million:'
CREATE FUNCTION pg_temp.in_loop(expression text, keys int, calls int) RETURNS text RETURN format($$
    DO $do$ DECLARE
        f bloom := (SELECT f FROM sweep_filter_%s)::bytea; g bloom := f + 0; b bytea := f; t text := f; r boolean;
        ten int[] := '{1,2,3,4,5,6,7,8,9,10}';
    BEGIN FOR i IN 1..%s LOOP r := (%s) IS NULL; END LOOP; END $do$ $$, keys, calls, expression);
SELECT count(bench.table_of('sweep_filter_' || keys, format('SELECT bloom_agg(i, 0.01, 2 * %s) AS f FROM generate_series(1, %1$s) i', keys))) AS made
FROM unnest('{10,10000,1000000}'::int[]) keys \gset
SELECT format('%-36s', expression) || string_agg(
    pg_temp.extra(calls, pg_temp.in_loop('i', keys, calls), pg_temp.in_loop(expression, keys, calls)), ' ' ORDER BY keys)
FROM unnest(ARRAY['f @> i', 'f @> i::text', 'f && ten', 'bloom_might_contain_each(f, ten)', 'f + -i', 'bloom_add_all(f, ten)',
                  'bloom_check_and_add(f, ten)', 'f | g', 'f & g', 'f = g', 'bloom_info(f)', 'bloom_cardinality(f)',
                  'ARRAY(SELECT bloom_explain(f, i))', 'bloom_picture(f)', 'f::bytea', 'b::bloom', 'f::text', 't::bloom',
                  'bloom_create(0.01, length(b))']) WITH ORDINALITY e (expression, place),
    (VALUES (10, 5000), (10000, 500), (1000000, 10)) v (keys, calls)
GROUP BY expression, place ORDER BY place;
