-- A filter created for 1,000 keys and given 10 million, beside one of the right size.
\ir ../one_process.sql
SELECT bench.table_of('grown', format(
    'SELECT bloom_add_all(bloom_create(0.01, 1000), array_agg(key)) AS f FROM %s',
    bench.keys('bigint', 10000000))) AS made \gset

SELECT bench.line('bytes', g.bytes::float8 / r.bytes, NULL,
                  format('%s in %s layers, error rate %s', g.bytes, g.layers, g.error_rate::float4))
FROM (SELECT bench.filter('bigint', 10000000)) made, grown, bloom_info(grown.f) g,
    bloom_plan(0.01, 1e7) r WHERE r.kind = 'blocked';

SELECT bench.compare('a probe for each row', format(query, 'grown'),
                     format(query, bench.filter('bigint', 10000000)), NULL, 1e7)
FROM format('SELECT count(*) FROM %s WHERE (SELECT f FROM %%s) @> key', bench.probes('bigint', 10000000)) query;
