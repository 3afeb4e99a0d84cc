-- Random queries on random tables get the same rows from a map as from a sequential scan.
SELECT plan(47);
\ir map_compare.psql
SELECT setseed(0.42) \gset

CREATE FUNCTION below(bound int) RETURNS int LANGUAGE sql AS 'SELECT floor(random() * bound)::int';

-- A few numbers are on every page, and most are rare.
CREATE FUNCTION skewed(bound int) RETURNS int LANGUAGE sql AS 'SELECT floor(bound ^ random())::int';

-- In these templates # is a number and @ the column.  A condition is true of the value with that number.
CREATE TYPE pair AS (n numeric, t text);
CREATE TABLE kinds (type text, value text, key text, conditions text[]);
INSERT INTO kinds
SELECT type, value, '@', ARRAY['@ = ' || value, format('@ = ANY (ARRAY[%s, NULL, %s])', replace(value, '#', '(# / 2)'), value)]
FROM (VALUES ('int4', '#::int8'), ('int8', '(#::int8 << 32)'), ('text', $$('k' || #)$$), ('uuid', 'md5(#::text)::uuid'),
             ('numeric', 'round(#, # % 3)'), ('float8', '(# - 1)::float4'), ('date', $$(date '2000-01-01' + #)$$),
             ('inet', $$(inet '10.0.0.0' + #)$$), ('char(8)', '#::text::bpchar'), ('pair', $$(#, 'p')::pair$$),
             ('int4range', 'int4range(#, # + 2)')) v (type, value);
INSERT INTO kinds VALUES
    ('text', $$('Key' || #)$$, 'lower(@)', ARRAY[$$lower(@) = 'key' || #$$, $$lower(@) IN ('key' || #, 'key7')$$]),
    ('int[]', 'ARRAY[#, # % 7, # % 100, NULL]', '@', ARRAY['@ @> ARRAY[# % 7, #]', '@ && ARRAY[-1, #]', '@ @> ARRAY[# % 7, # % 100]']),
    ('text', $$('GET /' || # || '?p=' || # % 5)$$, 'bloom_words(@)', ARRAY[$$bloom_words(@) @> ARRAY['GET', #::text]$$]),
    ('jsonb', $$jsonb_build_object('a', # % 3, 'b', jsonb_build_array(#, 'x'))$$, '@',
     ARRAY[$$@ @> jsonb_build_object('a', # % 3, 'b', jsonb_build_array(#))$$, $$@ @> jsonb_build_object('a', # % 3)$$]),
    ('jsonb', $$jsonb_build_object(#, true, 'm' || # % 9, 1)$$, '@ jsonb_ops',
     ARRAY['@ ? #::text', $$@ ?& ARRAY['m' || # % 9, #::text]$$, $$@ ?| ARRAY['none', #::text]$$]);

-- The operator @> is no placeholder.
CREATE FUNCTION fill_in(template text, name text, number text) RETURNS text LANGUAGE sql AS $$
    SELECT replace(regexp_replace(template, '@(?!>)', name, 'g'), '#', number)
$$;

-- Each column has a companion with its number, from which a query can take a key that is there.
CREATE TABLE columns AS
SELECT 't' || t AS tab, 'c' || place AS name, 'n' || place AS number, (ARRAY[30, 1000000, 3000])[1 + place % 3] AS bound, kind.*
FROM (SELECT row_number() OVER (ORDER BY random()) AS place, k.* FROM kinds k, generate_series(1, 2)) kind,
     LATERAL (SELECT width_bucket(place, '{1,2,5,10,16,23}'::bigint[]) AS t) t;
CREATE VIEW tables AS
SELECT tab, CASE WHEN tab IN ('t2', 't5') THEN 'id % 4 > 0' ELSE 'true' END AS predicate,
       string_agg(format('%s int, %s %s', number, name, type), ', ' ORDER BY place) AS definition,
       string_agg(fill_in(key, name, ''), ', ' ORDER BY place) AS keys,
       string_agg(format('%s, %s', number, name), ', ' ORDER BY place) AS targets,
       string_agg(format('CASE WHEN random() < 0.9 THEN skewed(%s) END AS %s', bound, number), ', ' ORDER BY place) AS numbers,
       string_agg(format('%1$s, CASE WHEN %1$s IS NOT NULL THEN %2$s END', number, fill_in(value, name, number)), ', ' ORDER BY place) AS vals
FROM columns GROUP BY tab ORDER BY tab;

CREATE PROCEDURE on_each_table(template text, target text DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
    t tables;
BEGIN
    FOR t IN SELECT * FROM tables WHERE tab = coalesce(target, tab) LOOP
        EXECUTE format(template, t.tab, t.definition, t.keys, t.predicate, t.targets,
                       format('SELECT %s FROM (SELECT %s, id OFFSET 0) numbers', t.vals, t.numbers));
    END LOOP;
END $$;

CREATE SEQUENCE ids;
CREATE PROCEDURE add_rows(count int, target text DEFAULT NULL) LANGUAGE sql AS $$
    CALL on_each_table('INSERT INTO %1$s (id, %5$s) SELECT id, v.* FROM (SELECT nextval(''ids'') AS id FROM generate_series(1, '
                       || count || ')) ids, LATERAL (%6$s) v', target)
$$;

-- True of the given row, unless that has NULLs.
CREATE FUNCTION random_condition(t text, example jsonb, depth int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    c columns;
BEGIN
    IF depth > 0 AND random() < 0.6 THEN
        RETURN format('(%s %s %s)', random_condition(t, example, depth - 1), (ARRAY['AND', 'AND', 'OR'])[1 + below(3)],
                      random_condition(t, example, depth - 1));
    END IF;
    SELECT * INTO c FROM columns WHERE tab = t ORDER BY random() LIMIT 1;
    RETURN fill_in(c.conditions[1 + below(cardinality(c.conditions))], c.name,
                   coalesce(example ->> c.number, '2'));
END $$;

CREATE FUNCTION random_queries(t text, predicate text, count int) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    example jsonb;
BEGIN
    FOR example IN EXECUTE format('SELECT to_jsonb(t) FROM (SELECT * FROM %s WHERE %s ORDER BY random() LIMIT %s) t',
                                  t, predicate, count) LOOP
        RETURN NEXT format('SELECT id FROM %s WHERE %s AND %s', t, predicate, random_condition(t, example, 2));
    END LOOP;
END $$;

CREATE FUNCTION all_agree(stage text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT is(coalesce(min(problem), CASE WHEN count(*) FILTER (WHERE rows > 0) < 30 THEN 'too few queries had rows'
                                          WHEN min(pages) > pages_of(tab) / 4 THEN 'no query was narrowed' END),
              NULL, format('%s: %s', stage, tab))
    FROM tables, random_queries(tab, predicate, 60) query, compare(query) GROUP BY tab ORDER BY tab
$$;

CREATE VIEW states AS SELECT tab, info.* FROM tables, bloom_map_info((tab || '_map')::regclass) info;

-- No query names the ballast.  Its keys make the runs so large that a merge takes several steps.
CREATE FUNCTION ballast() RETURNS int[] LANGUAGE sql AS 'SELECT ARRAY(SELECT below(1000000000) FROM generate_series(1, 40))';
CALL on_each_table('CREATE TABLE %1$s (id int, %2$s, ballast int[] DEFAULT ballast())
                        WITH (fillfactor = 30, autovacuum_enabled = off);
                    CREATE INDEX %1$s_map ON %1$s USING bloommap (%3$s, ballast) WHERE %4$s');
CALL add_rows(150);
SELECT ok(bool_and(runs = 0 AND pending_entries > 0), 'all pairs are pending') FROM states;
SELECT all_agree('pending');

CALL add_rows(900);
SELECT ok(bool_and(runs > 1 AND pending_entries > 0), 'there are several runs, and pending pairs') FROM states;
SELECT all_agree('grown');

CREATE FUNCTION grow_until_merging(t text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    FOR step IN 1..100 LOOP
        CALL add_rows(150, t);
        IF (bloom_map_info(t || '_map')).merging THEN
            RETURN true;
        END IF;
    END LOOP;
    RETURN false;
END $$;
SELECT ok(bool_and(grow_until_merging(tab)), 'each index is in the middle of a merge') FROM tables;
SELECT all_agree('merging');

CALL on_each_table('UPDATE %1$s SET (%5$s) = (%6$s) WHERE random() < 0.2;
                    UPDATE %1$s SET id = -id WHERE random() < 0.1;
                    DELETE FROM %1$s WHERE random() < 0.6');
BEGIN;
CALL add_rows(200);
ROLLBACK;
SELECT all_agree('updated and deleted');

CREATE TABLE before_vacuum AS TABLE states;
SELECT 'VACUUM ANALYZE ' || tab FROM tables \gexec
SELECT ok(bool_and(s.entries < b.entries * 0.75), 'VACUUM rebuilds them') FROM states s JOIN before_vacuum b USING (tab);
SELECT all_agree('vacuumed');

CALL add_rows(500);
SELECT all_agree('with new rows in old pages');

CALL on_each_table('REINDEX TABLE %1$s');
SELECT ok(bool_and(runs = 1 AND pending_entries = 0), 'a build leaves one run') FROM states;
SELECT all_agree('built');
