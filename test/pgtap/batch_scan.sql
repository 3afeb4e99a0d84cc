-- A batch scan gives the rows that a sequential scan gives, and raises no error that one would not.
SELECT plan(145);
\ir join_compare.psql
SET bloomfilter.enable_join_filters = off;
SET bloomfilter.debug_force_filters = off;
RESET enable_nestloop;
RESET join_collapse_limit;
\set unbatched 'bloomfilter.enable_batch_scan=off'

-- Dead rows leave gaps and a few empty pages, and the oldest rows have no `added` on their pages.
CREATE TABLE items AS
SELECT id, 0 AS gone, a, 'k' || a AS word, md5(a::text)::uuid AS code, a * 1.0 AS amount,
       CASE WHEN id % 4 = 0 THEN 'w' ELSE 'n' END AS kind, CASE WHEN id % 4 = 0 THEN 'word' ELSE a::text END AS value
FROM generate_series(1, 4000) id, scatter(id, 1, 1500) a;
ALTER TABLE items DROP gone, ADD added int DEFAULT 10;
INSERT INTO items (id, added) SELECT id, id FROM generate_series(4001, 4300) id;
DELETE FROM items WHERE id % 11 = 0 OR id BETWEEN 1000 AND 1300;
ANALYZE items;

CREATE TABLE keys AS SELECT n, 'k' || n AS word, md5(n::text)::uuid AS code FROM generate_series(0, 1500, 10) n;
CREATE TABLE stored AS
SELECT bloom_agg(n) AS f, bloom_agg(word) AS words, bloom_agg(code) AS codes, bloom_agg((n, word)) AS pairs,
       bloom_agg(n, 0.01, 1000, 'counting') AS counts, bloom_agg(n, 0.01, 2000000) AS roomy
FROM keys;
CREATE TABLE several AS SELECT n % 30 AS number, bloom_agg(n) AS f FROM keys GROUP BY 1 UNION ALL SELECT 1, NULL;
ANALYZE keys, stored, several;

-- A scan that probes row by row counts its probes too.  So `Probe` proves that the node ran and removed rows.
CREATE FUNCTION actions_of(plan jsonb) RETURNS text[] LANGUAGE sql AS $$
    SELECT ARRAY(SELECT unnest(ARRAY[line ->> 'Action', CASE WHEN (node -> 'Parallel Aware')::boolean THEN 'parallel' END,
                                     CASE WHEN (node -> 'Actual Loops')::int > 1 THEN 'loops' END])
                 FROM nodes_of(plan), jsonb_array_elements(node -> 'Bloom Filters') line
                 WHERE name = 'Bloom Scan' AND (line ->> 'Action' = 'Prefetch' OR (line -> 'Rows Removed')::int > 0)
                 EXCEPT SELECT NULL)
$$;

CREATE FUNCTION scans_alike(query text, wanted text DEFAULT 'Probe', settings text DEFAULT '') RETURNS text LANGUAGE sql AS $$
    SELECT is(coalesce(nullif(digest_of(query, settings), expected), CASE WHEN expected LIKE '0 rows%' THEN 'no rows' END,
                       lacking(wanted, actions_of(plan_of(format('SELECT count(q) FROM (%s) q', query), settings)))),
              NULL, left(regexp_replace(query, '\s+', ' ', 'g'), 150))
    FROM digest_of(query, settings || ' bloomfilter.enable_batch_scan=off') expected
$$;

-- Every kind, and every way to ask.
CREATE TABLE kinds AS
SELECT kind, (SELECT bloom_agg(n, 0.01, 1000, kind) FROM keys) AS f
FROM unnest('{blocked,classic,counting,cuckoo,static,parquet,guava,spark}'::text[]) kind
UNION ALL SELECT 'redis', bloom_agg(word, 0.01, 1000, 'redis') FROM keys
UNION ALL SELECT 'grown', bloom_add_all(bloom_create(0.01, 10), array_agg(n)) FROM keys;
SELECT scans_alike(format('SELECT id FROM items WHERE %s((SELECT f FROM kinds WHERE kind = %L) @> %s)',
                          negation, kind, CASE kind WHEN 'redis' THEN 'word' ELSE 'a' END))
FROM kinds, (VALUES (''), ('NOT ')) v (negation);

SELECT scans_alike('SELECT * FROM items WHERE ' || regexp_replace(condition, '\$(\w+)', '(SELECT \1 FROM stored)', 'g'))
FROM (VALUES ('a <@ $f'), ('bloom_might_contain($f, a)'), ('NOT bloom_might_contain($f, a)'), ('NOT a <@ $f'), ('($f @> a) = false'),
             ('$words @> word'), ('$codes @> code'), ('$f @> amount'), ('$f @> added'), ('$roomy @> a'), ('$pairs @> (a, word)'),
             ('$f @> a::int8'), ('$f @> (a + 1)'), ('$f @> coalesce(a, 10)'), ('$words @> lower(word)'), ('$words @> word::varchar'),
             ('id > 700 AND $f @> a'), ('id > 700 AND NOT $f @> a'), ('$f @> a AND id % 3 = 0'), ('$f @> a AND NOT $f @> id'),
             ('id % 2 = 0 AND $f @> (a + 1) AND $f @> id')) v (condition);

-- A probe that decides no row by itself is prefetched for.
SELECT scans_alike(regexp_replace(query, '\$(\w+)', '(SELECT \1 FROM stored)', 'g'), 'Prefetch')
FROM (VALUES ('SELECT id FROM items WHERE bloom_count($counts, a) > 0'), ('SELECT id FROM items WHERE $roomy @> a OR id < 50'),
             ('SELECT id FROM items WHERE ($roomy @> a) IS NOT TRUE'), ('SELECT id, $roomy @> a FROM items'),
             ('SELECT count(*) FILTER (WHERE $roomy @> a), sum(bloom_count($counts, a)) FROM items'),
             ('SELECT CASE WHEN id < 0 THEN $roomy @> code END FROM items')) v (query);

-- Where the filter comes from.
SELECT scans_alike(format('SELECT id FROM items WHERE %L::bloom @> a', f)) FROM stored;
SELECT scans_alike('SELECT id FROM items WHERE (SELECT bloom_agg(n) FROM keys) @> a');
SELECT scans_alike('SELECT count(*) FROM items WHERE NOT (SELECT f FROM stored WHERE false) @> a');
SELECT scans_alike('SELECT id FROM items WHERE (SELECT f FROM stored WHERE false) @> a');
SELECT scans_alike('SELECT id FROM stored, items WHERE f @> a');
SELECT scans_alike('SELECT id, roomy @> a FROM stored, items', '');
SELECT scans_alike('SELECT number, id FROM several, items WHERE f @> a', 'Probe, loops', 'enable_material=off');
SELECT scans_alike('SELECT number, id FROM several LEFT JOIN items ON NOT f @> a AND id % 5 = 0', '');
SELECT scans_alike('SELECT id, f IS NULL FROM items LEFT JOIN stored ON f @> a', '');
SELECT scans_alike('SELECT number FROM several WHERE NOT EXISTS (SELECT FROM items WHERE f @> a AND a % 30 = 20)', '');
SELECT scans_alike('SELECT number, (SELECT sum(id) FROM items WHERE f @> a) FROM several', 'Probe, loops');
SELECT scans_alike('SELECT number, (SELECT id FROM items WHERE f @> a OFFSET 20 LIMIT 1) FROM several', 'Probe, loops');
SELECT scans_alike('SELECT m, (SELECT sum(id) FROM items WHERE (SELECT bloom_agg(n + m) FROM keys) @> a) FROM generate_series(1, 4) m',
                   'Probe, loops');

SET plan_cache_mode = force_generic_plan;
PREPARE generic (bloom) AS SELECT sum(id) FROM items WHERE $1 @> a;
SELECT is(lacking('Probe', actions_of(plan_of(format('EXECUTE generic (%L)', f)))), NULL, 'a parameter is probed') FROM stored;
CREATE FUNCTION total(f bloom) RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT sum(id) FROM items WHERE f @> a); END';
SELECT is(array_agg(total(f)), array_agg((SELECT sum(id) FILTER (WHERE f @> a) FROM items)), 'a generic plan takes each new filter') FROM several;
RESET plan_cache_mode;

-- Columns.
SELECT scans_alike('SELECT id + 1, added, word FROM items WHERE id > 9 AND (SELECT words FROM stored) @> lower(word)', 'Probe',
                   'jit=on jit_above_cost=0');
SELECT scans_alike('SELECT ctid, xmin, cmin, tableoid, items FROM items WHERE (SELECT f FROM stored) @> a');
SELECT scans_alike('SELECT id FROM items WHERE (SELECT f FROM stored) @> (ctid::text::point)[1]::int');
CREATE TABLE long_keys (id int, compressed text, outside text);
ALTER TABLE long_keys ALTER outside SET STORAGE external;
INSERT INTO long_keys SELECT id, key, key FROM generate_series(1, 1100) id, repeat(id::text, CASE WHEN id % 20 = 0 THEN 3000 ELSE 1 END) key;
ANALYZE long_keys;
SELECT scans_alike(format('SELECT id FROM long_keys WHERE (SELECT bloom_agg(repeat(n::text, 3000)) FROM keys) @> %s', key))
FROM unnest('{compressed,outside}'::text[]) key;

CREATE TABLE parts (id int, a int) PARTITION BY RANGE (id);
CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (0) TO (2000);
CREATE TABLE parts_turned (a int, id int);
ALTER TABLE parts ATTACH PARTITION parts_turned DEFAULT;
INSERT INTO parts SELECT id, a FROM items;
ANALYZE parts;
SELECT scans_alike('SELECT * FROM parts WHERE (SELECT f FROM stored) @> a');
SELECT scans_alike('SELECT number, id FROM several, parts WHERE f @> a', 'Probe, loops', 'enable_material=off');

-- A key that can fail is computed only for the rows that the query would compute it for.
SELECT scans_alike($$SELECT id FROM items WHERE kind = 'n' AND (SELECT f FROM stored) @> value::int$$);
SELECT scans_alike($$SELECT id FROM stored, items WHERE kind = 'n' AND f @> value::int$$);
SELECT scans_alike($$SELECT id FROM items WHERE CASE WHEN kind = 'n' THEN (SELECT f FROM stored) @> value::int END$$, '');
SELECT scans_alike($$SELECT count(*) FROM items WHERE kind > 'x' AND (SELECT f FROM stored) @> code$$, '');
SELECT scans_alike($$SELECT count(*) FROM items WHERE kind > 'x' AND (SELECT bloom_agg(1 / n) FROM keys) @> a$$, '');

-- Row 501 is in the middle of a later page, just after the last row that is asked for.
\set until_500 '(SELECT f FROM stored) @> (id + 0 / (id - 501))'
SELECT count(*) AS wanted FROM stored, (SELECT id FROM items WHERE id <= 500 OFFSET 0) i WHERE f @> id \gset
SELECT scans_alike(format('SELECT id FROM items WHERE %s LIMIT %s', :'until_500', :wanted), '');
SELECT scans_alike(format('SELECT id FROM items WHERE 0 / (id - 501) = 0 AND (SELECT f FROM stored) @> id::int8 LIMIT %s', :wanted), '');

-- Another table gives the order here, so no sort takes all of the scan's rows.
CREATE TABLE ordered AS SELECT n, f FROM generate_series(1, 1) n, stored;
CREATE INDEX ON ordered (n);
ANALYZE ordered;
SELECT scans_alike(format('SELECT id FROM ordered, items WHERE f @> (id + 0 / (id - 501)) ORDER BY n LIMIT %s', :wanted), '');
SELECT scans_alike(format('SELECT EXISTS (SELECT FROM items WHERE %s AND id + 0 + 0 + 0 + 0 + 0 = 500)', :'until_500'), '');
CREATE FUNCTION fetched(query text, steps text[], settings text DEFAULT '') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    before text := change_settings(settings);
    step text;
    one record;
    trail text := '';
BEGIN
    EXECUTE 'DECLARE walker SCROLL CURSOR FOR ' || query;
    FOREACH step IN ARRAY steps LOOP
        FOR one IN EXECUTE format('FETCH %s FROM walker', step) LOOP
            trail := trail || one::text;
        END LOOP;
        trail := trail || '/';
    END LOOP;
    EXECUTE 'CLOSE walker';
    PERFORM change_settings(before);
    RETURN md5(trail);
END $$;
SELECT lives_ok(format($$SELECT fetched('SELECT id FROM items WHERE %s', '{%s}')$$, :'until_500', :wanted), 'a cursor stops before a bad row');
SELECT throws_ok(format('SELECT count(*) FROM items WHERE %s', :'until_500'), '22012', NULL, 'a scan that gets there fails');
SELECT throws_ok('SELECT count(*) FROM items WHERE (SELECT f FROM stored) @> code', '42804', NULL, 'so does a key of the wrong type');

-- A volatile function is called for the same rows, in the same order.
CREATE SEQUENCE calls;

-- Its low cost puts it before a probe.
CREATE FUNCTION every_other() RETURNS boolean LANGUAGE plpgsql COST 0.1 AS $$ BEGIN RETURN nextval('calls') % 2 = 0; END $$;
CREATE FUNCTION with_calls(query text, settings text) RETURNS text LANGUAGE sql AS $$
    SELECT setval('calls', 1);
    SELECT digest_of(query, settings) || ' ' || nextval('calls');
$$;
SELECT is(with_calls(query, ''), with_calls(query, :'unbatched'), query)
FROM (VALUES ('every_other() AND $f @> a'), ('every_other() AND $f @> (a + 1)'),
             ($$$f @> a AND nextval('calls') + id + id + id > 0$$),
             ($$$f @> nextval('calls')$$), ($$$f @> (a + nextval('calls'))$$), ($$($f + nextval('calls')) @> a$$),
             ($$(SELECT nextval('calls') + id) > 0 AND $f @> a$$)) v (condition),
     (VALUES ($$id, currval('calls')$$), ($$sum(id * currval('calls'))$$)) c (columns),
     replace(format('SELECT %s FROM items WHERE %s', columns, condition), '$f', '(SELECT f FROM stored)') query;

-- Cursors turn around in the middle of pages, at their ends and at the table's.
SELECT setseed(0.3) \gset
SELECT ARRAY(SELECT (ARRAY['FORWARD ', 'BACKWARD ', 'RELATIVE ', 'ABSOLUTE '])[1 + (random() ^ 3 * 3.4)::int] || (400 ^ random())::int
             FROM generate_series(1, 120)) || '{ALL,PRIOR,NEXT,NEXT,BACKWARD ALL,NEXT,PRIOR,PRIOR,LAST,FIRST,RELATIVE 0}' AS steps \gset
SELECT ok(fetched(query, :'steps') = fetched(query, :'steps', :'unbatched') AND 'Probe' = ANY (actions_of(plan_of(query))),
          'a scroll cursor: ' || query)
FROM (VALUES ('SELECT id FROM items WHERE (SELECT f FROM stored) @> a'),
             ('SELECT id FROM items WHERE NOT (SELECT f FROM stored) @> a AND id % 2 + 0 + 0 = 0'),
             ('SELECT id FROM items WHERE id > 100 AND (SELECT words FROM stored) @> lower(word)'),
             ('SELECT id FROM parts WHERE (SELECT f FROM stored) @> a')) v (query);

-- The ids of the rows that were fetched, but not then changed, or the other way round.
CREATE FUNCTION misplaced(target text, query text) RETURNS int[] LANGUAGE plpgsql AS $$
DECLARE
    walker refcursor := 'walker';
    fetched int;
    changed int;
    wrong int[] := '{}';
BEGIN
    EXECUTE 'DECLARE walker CURSOR FOR ' || query;
    FOR i IN 1..30 LOOP
        MOVE 8 IN walker;
        FETCH walker INTO fetched;
        EXECUTE format('UPDATE %s SET a = a WHERE CURRENT OF walker RETURNING id', target) INTO changed;
        IF (changed = fetched) IS NOT TRUE THEN
            wrong := wrong || fetched;
        END IF;
    END LOOP;
    CLOSE walker;
    RETURN wrong;
END $$;
SELECT ok(misplaced(target, query) = '{}' AND 'Probe' = ANY (actions_of(plan_of(query))), 'WHERE CURRENT OF ' || query)
FROM unnest('{items,parts}'::text[]) target, unnest('{"", " FOR UPDATE"}'::text[]) locking,
     format('SELECT id FROM %s WHERE (SELECT f FROM stored) @> a%s', target, locking) query;

-- A policy that probes a filter, as one for tenants might.
CREATE ROLE batch_reader;
CREATE TABLE guarded AS SELECT id, a FROM items;
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY shown ON guarded USING ((SELECT f FROM stored) @> a);
GRANT ALL ON guarded, stored TO batch_reader;
ANALYZE guarded;
SELECT scans_alike('SELECT * FROM guarded', 'Probe', 'role=batch_reader');
SELECT scans_alike('SELECT * FROM guarded WHERE (SELECT f FROM stored) @> (id + 0 / (a - 1))', 'Probe', 'role=batch_reader');
SET ROLE batch_reader;
SET random_page_cost = 1000;
SELECT lives_ok($$SELECT 1 / (misplaced('guarded', 'SELECT id FROM guarded') = '{}')::int$$,
                'WHERE CURRENT OF under such a policy, though a scan looks cheaper than a fetch');
RESET random_page_cost;
RESET ROLE;
DROP OWNED BY batch_reader;
DROP ROLE batch_reader;

-- Parallel plans.  Each process reads all the filters, and the same pages for each of them.
ALTER TABLE several SET (parallel_workers = 0);
SELECT scans_alike(query, wanted, :'parallel' || 'enable_material=off enable_memoize=off cpu_operator_cost=0.02 ' || crew)
FROM (VALUES ('SELECT id FROM items WHERE (SELECT f FROM stored) @> a', 'Probe, parallel'),
             ($$SELECT id FROM items WHERE kind = 'n' AND NOT (SELECT f FROM stored) @> value::int$$, 'Probe, parallel'),
             ('SELECT id FROM parts WHERE (SELECT f FROM stored) @> a', 'Probe, parallel'),
             ('SELECT id FROM stored, items WHERE f @> a', 'Probe, parallel'),
             ('SELECT number, id FROM several, items WHERE f @> a', 'Probe, parallel'),
             ('SELECT number, id FROM several, items WHERE NOT f @> a AND id > 2000', 'Probe, parallel'),
             ('SELECT number, id FROM several, parts WHERE f @> a', ''),
             ('SELECT * FROM generate_series(1, 3) n LEFT JOIN (SELECT sum(id + number) FROM several, items WHERE f @> a) s ON n < sum',
              'Probe, parallel'),
             ('SELECT (SELECT count(*) FROM (SELECT FROM several, items WHERE f @> a AND number <> (SELECT n) LIMIT 500) s)
               FROM generate_series(1, 3) n', 'Probe, parallel'),
             ('SELECT * FROM generate_series(1, 3) n LEFT JOIN (SELECT sum(id) FROM items WHERE (SELECT f FROM stored) @> a) s ON n < sum',
              'Probe, parallel, loops')) v (query, wanted),
     (VALUES (''), ('parallel_leader_participation=off'), ('max_parallel_workers=0')) c (crew);
SELECT is(probed, (SELECT count(*) FROM items), 'the workers'' counts add up')
FROM probes_of(plan_of('SELECT count(*) FROM items WHERE (SELECT f FROM stored) @> a', :'parallel' || 'parallel_leader_participation=off'));

-- The statistics count the rows that were struck out too.
BEGIN;
SELECT seq_scan, seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = 'items' \gset
SELECT count(*) FROM items WHERE (SELECT f FROM stored) @> a \gset
SELECT seq_scan - :seq_scan AS scans, seq_tup_read - :seq_tup_read AS rows FROM pg_stat_xact_user_tables WHERE relname = 'items' \gset
COMMIT;
SELECT is(ARRAY[:scans, :rows], ARRAY[1, count(*)::int], 'seq_scan and seq_tup_read') FROM items;

-- The test of an ANY or ALL is a probe too, but of a parameter that exists only there.
SELECT scans_alike(query, '')
FROM unnest(ARRAY['SELECT id FROM items WHERE id = 1 OR a <@ ANY (SELECT f FROM several WHERE number = 0)',
                  'SELECT id FROM items WHERE a <@ ALL (SELECT f FROM several WHERE number < 2)',
                  'SELECT id, a <@ ANY (SELECT f FROM several WHERE number = 0) FROM items']) query;

-- Workers are not sent a filter that only the leader probes, and no subquery is run for their sake.
SELECT scans_alike('SELECT (SELECT count(*) FILTER (WHERE s.f @> a AND random() < 2) FROM items WHERE id > 100) FROM several s',
                   'Prefetch, parallel', :'parallel');
SELECT scans_alike('SELECT CASE WHEN (SELECT count(*) FROM several) = 1 THEN (SELECT f FROM several) @> a END, random() < 2
                    FROM items WHERE id > 100', 'Prefetch, parallel', :'parallel');

-- A probe goes before a cheaper condition only if its keys are short.
CREATE TABLE essays AS SELECT id, 'k' || id AS title, repeat(md5(id::text), 5) AS body FROM generate_series(1, 2000) id;
ANALYZE essays;
SELECT is((SELECT probed > 1500 FROM probes_of(plan_of(format(
              'SELECT count(*) FROM essays WHERE id < 21 AND (SELECT words FROM stored) @> %s', key)))),
          key = 'title', 'which rows are probed for a ' || key)
FROM unnest('{title,body}'::text[]) key;
