-- Which joins get a filter under default costs, and where it is probed.
SELECT plan(13);
\ir join_compare.psql
SET bloomfilter.debug_force_filters = off;

CREATE TABLE facts AS
SELECT id, id % 2000 AS shop, (id % 2000)::numeric AS amount, repeat(md5((id % 2000)::text), 4) AS note,
       CASE WHEN id % 10 > 0 THEN id % 200 ELSE id + 1000 END AS hot
FROM generate_series(1, 30000) id;
CREATE TABLE shops AS SELECT DISTINCT shop, amount, note FROM facts WHERE shop < 100;
CREATE TABLE twin AS SELECT id FROM facts;
ANALYZE facts, shops, twin;

CREATE FUNCTION probed(query text) RETURNS bigint RETURN (SELECT sum(probed) FROM probes_of(plan_of(query)));

SELECT cmp_ok(probed('SELECT * FROM facts JOIN shops USING (shop)'), '>', 29000::bigint, 'a selective join');
SELECT is(probed('SELECT * FROM facts JOIN twin USING (id)'), NULL, 'none where every row should match');
SELECT is(probed('SELECT * FROM medium JOIN small USING (a)'), NULL, 'none for a small join');
SELECT is(probed('SELECT * FROM facts JOIN shops USING (shop) LIMIT 5'), NULL, 'none under a LIMIT that reads few rows');
SELECT cmp_ok(probed('SELECT * FROM facts JOIN shops USING (shop) ORDER BY id + 0 LIMIT 5'), '>', 29000::bigint,
              'but a sort before the LIMIT reads them all');

-- Half the rows pass the scan's condition.
SELECT is(probed(format('SELECT count(*) FROM facts JOIN shops USING (%s) WHERE id <= 15000', key)) > 15000, goes_first,
          format('a key like %s is probed %s the scan''s conditions', key, CASE WHEN goes_first THEN 'before' ELSE 'after' END))
FROM (VALUES ('shop', true), ('amount', false), ('note', false)) v (key, goes_first);

-- Only 15 must hash the large side of an anti join.
CREATE FUNCTION expects_fewer(query text) RETURNS boolean
RETURN (SELECT (node -> 'Plan Rows')::int < 1000 FROM nodes_of(plan_of(query, :'parallel')) WHERE name = 'Hash');
SELECT CASE WHEN current_setting('server_version_num')::int < 160000 THEN
           is(expects_fewer(format('SELECT count(*) FROM shops s WHERE NOT EXISTS (SELECT FROM facts WHERE %s = s.shop)', key)),
              expected, description)
       ELSE skip('this major hashes the small side') END
FROM (VALUES ('id', true, 'a backward filter lowers the estimate of the hashed rows'),
             ('hot', false, 'unless a few keys could have most of them')) v (key, expected, description);

-- The planner expects 150 outer rows, and there are 30,000.  Only 15 has a first pass here.
CREATE TABLE more_facts AS SELECT id + 10000 AS id FROM facts, generate_series(1, 2);
ANALYZE more_facts;
SELECT is((SELECT coalesce(problem, 'same') || CASE WHEN 'backward' = ANY (feats_of(plan)) THEN ', but it removed rows' ELSE '' END
           FROM compare('SELECT id FROM twin t WHERE id % 1 = 0 AND NOT EXISTS (SELECT FROM more_facts m WHERE m.id = t.id)', settings)),
          'same', 'a first pass with too many keys gives up and passes all rows, ' || way)
FROM (VALUES ('alone', ''), ('in shared memory', :'parallel' || 'max_parallel_workers=0')) v (way, settings);

-- Each CTE uses the last one twice, so judging them anew for each use would never end.
SELECT lives_ok(format('EXPLAIN WITH c0 AS (SELECT id FROM twin), %s SELECT FROM twin JOIN (TABLE c40 LIMIT 10) c USING (id)',
                       string_agg(format('c%s AS MATERIALIZED (SELECT a.id FROM c%s a LEFT JOIN c%2$s b ON a.id = b.id + 1 LIMIT 100)',
                                         i, i - 1), ', ')), 'a long chain of CTEs is planned')
FROM generate_series(1, 40) i;
