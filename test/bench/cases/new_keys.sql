-- "Which keys of a batch are new?", with a filter of the batch, beside plain NOT EXISTS and
-- beside the same query with IN where the filter is.
SET client_min_messages = warning;
CREATE TEMP TABLE inputs AS
SELECT format('%s in %s, %s, %s0%% present', size, n, CASE WHEN btree THEN 'btree' ELSE 'no btree' END, tenths) AS label,
    CASE WHEN btree THEN bench.btree('text', n) ELSE bench.keys('text', n) END AS users,
    bench.batch(n, size, tenths) AS batch
FROM (VALUES (500000, 10000, 1), (5000000, 10000, 1), (5000000, 50000, 1), (5000000, 100000, 1), (5000000, 100000, 9),
             (5000000, 1250000, 1), (5000000, 1250000, 9)) v (n, size, tenths), unnest('{f,t}'::boolean[]) btree
ORDER BY btree, n, size, tenths;
VACUUM;

SELECT bench.versus(label,
    format(query, format('AND (SELECT bloom_agg(key) FROM %s) @> u.key', batch)),
    format(query, ''),
    format(query, format('AND u.key IN (TABLE %s)', batch)))
FROM inputs,
    format('SELECT count(*) FROM %s b WHERE NOT EXISTS (SELECT FROM %s u WHERE u.key = b.key %%s)', batch, users) query;
