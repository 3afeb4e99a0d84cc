-- The counting, cuckoo and static kinds: builds in scans of the same rows, and
-- probes for each row beside the blocked kind's.
\ir ../one_process.sql
CREATE TEMP TABLE kinds (kind, scans) AS VALUES ('counting', 3), ('cuckoo', 3), ('static', 5);
CREATE TEMP TABLE inputs AS SELECT * FROM bench.inputs(:'types', :'sizes') WHERE n <> 5000000;
SELECT count(bench.filter(type, n) || bench.filter(type, n, kind) || bench.probes(type, n)) AS made
FROM inputs, kinds \gset

SELECT concat_ws(E'\n',
    bench.report(format('%s, self-sized, %s', kind, label), s[2], s[1], '<= ' || scans, n),
    CASE WHEN kind <> 'static' THEN
        bench.report(format('%s, with a capacity, %s', kind, label), s[3], s[1], '<= ' || scans, n) END)
FROM inputs, kinds, bench.keys(type, n) keys,
    bench.seconds(bench.scan(keys),
        format('SELECT bloom_agg(key, 0.01, NULL, %L) IS NULL FROM %s', kind, keys),
        CASE kind WHEN 'static' THEN 'SELECT' ELSE
            format('SELECT bloom_agg(key, 0.01, %s, %L) IS NULL FROM %s', n, kind, keys) END) s;

SELECT concat_ws(E'\n',
    bench.report('counting, probe per row, ' || label, s[2], s[1], '<= 1.5', n),
    bench.report('cuckoo, probe per row, ' || label, s[3], s[1], '<= 1.5', n),
    bench.report('static, probe per row, ' || label, s[4], s[1], '<= 1.5', n))
FROM inputs,
    format('SELECT count(*) FROM %s WHERE (SELECT f FROM %%s) @> key', bench.probes(type, n)) query,
    bench.seconds(format(query, bench.filter(type, n)),
        format(query, bench.filter(type, n, 'counting')),
        format(query, bench.filter(type, n, 'cuckoo')),
        format(query, bench.filter(type, n, 'static'))) s;
