-- Building and probing as a user meets them: with default settings, so that the scan has workers.
SELECT max(n) AS n FROM unnest(:'sizes'::bigint[]) n \gset
SELECT bench.keys('text', :n) AS keys, bench.probes('text', :n) AS probes, bench.filter('text', :n) AS filter \gset
VACUUM :keys, :probes;

SELECT concat_ws(E'\n',
    bench.report('build with a capacity', s[2], s[1], NULL, :n),
    bench.report('self-sized build', s[3], s[1], NULL, :n))
FROM bench.seconds(bench.scan(:'keys'),
    format('SELECT bloom_agg(key, 0.01, %s) IS NULL FROM %s', :n, :'keys'),
    format('SELECT bloom_agg(key) IS NULL FROM %s', :'keys')) s;

SELECT concat_ws(E'\n',
    bench.report('probe each row, in a subquery', s[2], s[1], NULL, :n),
    bench.report('probe each row, in a join', s[3], s[1], NULL, :n))
FROM bench.seconds(bench.scan(:'probes'),
    format('SELECT count(*) FROM %s WHERE (SELECT f FROM %s) @> key', :'probes', :'filter'),
    format('SELECT count(*) FROM %s, %s WHERE f @> key', :'probes', :'filter')) s;
