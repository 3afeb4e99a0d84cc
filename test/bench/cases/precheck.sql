-- "Which keys of a batch are among 5 million?", with a stored filter of the table before
-- the look-up, beside plain EXISTS and a join.  Then the cost of keeping that filter.
SET client_min_messages = warning;
\set n 5000000
SELECT bench.filter('text', :n) AS filter, bench.keys('text', :n) AS keys \gset
CREATE TEMP TABLE inputs AS
SELECT format('%s keys, %s, %s0%% present', size, CASE WHEN btree THEN 'btree' ELSE 'no btree' END, tenths) AS label,
    CASE WHEN btree THEN bench.btree('text', :n) ELSE :'keys' END AS users,
    bench.batch(:n, size, tenths) AS batch
FROM (VALUES (true, 10000, 1), (true, 100000, 1), (true, 1250000, 1), (true, 100000, 5), (true, 100000, 9),
             (true, 1250000, 9), (false, 100000, 1)) v (btree, size, tenths);
VACUUM;

SELECT bench.versus(label,
    format(query, format('(SELECT f FROM %s) @> b.key AND', :'filter')),
    format(query, ''),
    format('SELECT count(*) FROM %s JOIN %s USING (key)', batch, users))
FROM inputs,
    format('SELECT count(*) FROM %s b WHERE %%s EXISTS (SELECT FROM %s u WHERE u.key = b.key)', batch, users) query;

SELECT bench.versus('new keys: ' || label,
    format(query, format('CASE WHEN (SELECT f FROM %s) @> b.key THEN b.key END', :'filter')),
    format(query, 'b.key'))
FROM inputs,
    format('SELECT count(*) FROM %s b WHERE NOT EXISTS (SELECT FROM %s u WHERE u.key = %%s)', batch, users) query;

BEGIN;
CREATE MATERIALIZED VIEW taken AS SELECT 1 AS id, bloom_agg(key) AS f FROM :keys;
CREATE UNIQUE INDEX ON taken (id);
CREATE TABLE taken_so_far AS SELECT bloom_agg(key, 0.01, :n * 1.2) AS f FROM :keys;
SELECT bench.report('adding 10,000 keys, beside a refresh', s[1], s[2], '>= 1', 1)
FROM bench.seconds(
    format('UPDATE taken_so_far SET f = bloom_add_all(f, ARRAY(TABLE %s))', bench.batch(:n, 10000, 1)),
    'REFRESH MATERIALIZED VIEW CONCURRENTLY taken') s;
ROLLBACK;
