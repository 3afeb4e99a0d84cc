-- bloom_add_all and bloom_check_and_add of one array, in scans of the same keys.
-- The filter's copy is counted, and reading the array is not.
\ir ../one_process.sql
SELECT count(bench.table_of(format('array_%s_%s', type, n), format(
    'SELECT array_agg(key) AS keys, bloom_create(0.01, %s) AS f FROM %s', n, bench.keys(type, n)))) AS made
FROM bench.inputs(:'types', :'sizes') \gset

SELECT concat_ws(E'\n',
    bench.report('bloom_add_all, ' || label, s[3] - s[2], s[1], '<= 1', n),
    bench.report('bloom_check_and_add, ' || label, s[4] - s[2], s[1], NULL, n))
FROM bench.inputs(:'types', :'sizes'), format('SELECT %%s IS NULL FROM array_%s_%s', type, n) query,
    bench.seconds(bench.scan(bench.keys(type, n)), format(query, 'cardinality(keys)'),
        format(query, 'bloom_add_all(f, keys)'), format(query, '(bloom_check_and_add(f, keys)).added')) s;
