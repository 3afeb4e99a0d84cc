-- A filter before a btree look-up, beside the look-up alone.  Nine keys in ten are absent.
SELECT count(bench.filter(type, n) || bench.btree(type, n) || bench.probes(type, n)) AS made
FROM bench.inputs(:'types', :'sizes') \gset
VACUUM;
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_memoize = off;

SELECT bench.compare(label, format(query, format('(SELECT f FROM %s) @> p.key AND', bench.filter(type, n))),
                     format(query, ''), CASE WHEN n >= 2e7 THEN '>= 5' ELSE '>= 1' END, least(n, 1e6))
FROM bench.inputs(:'types', :'sizes'),
    format('SELECT count(*) FROM %s p WHERE %%s EXISTS (SELECT FROM %s k WHERE k.key = p.key)',
           bench.table_of(format('sample_%s_%s', type, n), format('TABLE %s LIMIT 1e6', bench.probes(type, n))),
           bench.btree(type, n)) query;
