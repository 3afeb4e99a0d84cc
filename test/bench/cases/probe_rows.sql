-- A stored filter probed for each row, and for arrays of 1,000 keys, in scans.
\ir ../one_process.sql
SELECT count(bench.filter(type, n) || bench.probes(type, n) ||
             bench.table_of(format('arrays_%s_%s', type, n), format(
                 'SELECT array_agg(key) AS keys FROM (SELECT key, row_number() OVER () i FROM %s LIMIT 1000000) s GROUP BY (i - 1) / 1000',
                 bench.probes(type, n)))) AS made
FROM bench.inputs(:'types', :'sizes') \gset

SELECT concat_ws(E'\n',
    bench.report('subquery, ' || label, s[2], s[1], NULL, n),
    bench.report('join, ' || label, s[3], s[1], NULL, n))
FROM bench.inputs(:'types', :'sizes'), bench.filter(type, n) filter, bench.probes(type, n) probes,
    bench.seconds(bench.scan(probes),
        format('SELECT count(*) FROM %s WHERE (SELECT f FROM %s) @> key', probes, filter),
        format('SELECT count(*) FROM %s, %s WHERE f @> key', probes, filter)) s;

-- The arrays are in memory, as a client's parameter is.  Each is probed n / 1M times.
SELECT bench.report('arrays, ' || label, s[2] - s[3], s[1], '<= 0.5', n)
FROM bench.inputs(:'types', :'sizes'), bench.filter(type, n) filter, bench.probes(type, n) probes,
    format($$WITH a AS MATERIALIZED (SELECT keys[:] FROM arrays_%s_%s)
             SELECT count(%%s) FROM generate_series(1, %s), a$$, type, n, greatest(n / 1000000, 1)) query,
    bench.seconds(bench.scan(probes),
        'SET LOCAL work_mem = ''256MB''; ' ||
            format(query, format('bloom_might_contain_each((SELECT f FROM %s), keys)', filter)),
        format(query, 'keys')) s;
