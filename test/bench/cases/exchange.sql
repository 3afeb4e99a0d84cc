-- Other systems' filters, imported, beside the blocked kind.
\ir ../one_process.sql
CREATE TEMPORARY VIEW imported AS
SELECT type, n, format, format || ', ' || label AS label, bench.probes(type, n) AS probes, bench.filter(type, n) AS blocked,
    bench.table_of(format('imported_%s_%s_%s', format, type, n), format(
        'SELECT bloom_import(bloom_export(bloom_agg(key, 0.01, %s, %2$L)), %2$L, %3$L) AS f FROM %4$s',
        n, format, type, bench.keys(type, n))) AS filter
FROM bench.inputs(:'types', :'sizes'), unnest('{parquet,guava,spark,redis}'::text[]) format
WHERE type <> 'uuid' OR format IN ('parquet', 'redis');
CREATE TEMPORARY TABLE cases AS TABLE imported;

SELECT bench.compare('probe rows, ' || label, format(query, probes, filter), format(query, probes, blocked), '<= 2', n)
FROM cases, concat('SELECT count(*) FROM %s WHERE (SELECT f FROM %s) @> key') query;

SELECT bench.compare('build, ' || label, format(query, n, format, keys), format(query, n, 'blocked', keys), NULL, n)
FROM cases, bench.keys(type, n) keys, concat('SELECT bloom_agg(key, 0.01, %s, %L) IS NULL FROM %s') query;

SELECT bench.compare('export and import, ' || label,
    format('SELECT bloom_import(bloom_export(f), %L, %L) IS NULL FROM %s', format, type, filter),
    format('SELECT f::bytea::bloom IS NULL FROM %s', filter), NULL, n)
FROM cases WHERE type = 'text';
