-- Building as a user meets it: with default settings, so that the scan has workers.
SELECT max(n) AS n FROM unnest(:'sizes'::bigint[]) n \gset
SELECT bench.keys('text', :n) AS keys \gset
VACUUM :keys;

SELECT concat_ws(E'\n',
    bench.report('build with a capacity', s[2], s[1], NULL, :n),
    bench.report('self-sized build', s[3], s[1], NULL, :n))
FROM bench.seconds(bench.scan(:'keys'),
    format('SELECT bloom_agg(key, 0.01, %s) IS NULL FROM %s', :n, :'keys'),
    format('SELECT bloom_agg(key) IS NULL FROM %s', :'keys')) s;
