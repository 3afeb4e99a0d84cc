-- bloom_agg, in scans of the same rows.
\ir ../one_process.sql
SELECT count(bench.keys(type, n)) AS made FROM bench.inputs(:'types', :'sizes') \gset

SELECT concat_ws(E'\n',
    bench.report('with a capacity, ' || label, s[2], s[1], '<= 1.35', n),
    bench.report('self-sized, ' || label, s[3], s[1], '<= 1.8', n))
FROM bench.inputs(:'types', :'sizes'), bench.keys(type, n) keys,
    bench.seconds(bench.scan(keys),
        format('SELECT bloom_agg(key, 0.01, %s) IS NULL FROM %s', n, keys),
        format('SELECT bloom_agg(key) IS NULL FROM %s', keys)) s;
