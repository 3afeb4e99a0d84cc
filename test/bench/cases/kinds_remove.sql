-- Removing an array of keys beside adding it, and counting beside probing.
\ir ../one_process.sql
CREATE TEMP TABLE inputs AS
SELECT kind, label, least(n, 1000000) AS n, bench.filter(type, n, kind) AS filter,
    bench.table_of(format('first_%s_%s', type, n), format('TABLE %s LIMIT 1000000', bench.keys(type, n))) AS keys
FROM bench.inputs(:'types', :'sizes'), unnest('{counting, cuckoo}'::text[]) kind WHERE n <> 5000000;

-- The keys are added back to the filter that they were removed from.
SELECT bench.compare(format('%s, remove_all, %s', kind, label),
    format('SELECT bloom_remove_all(f, keys) IS NULL FROM %s, %s', filter, arrays),
    format('SELECT bloom_add_all(f, keys) IS NULL FROM %s, %s', rest, arrays), NULL, n)
FROM inputs, bench.table_of('array_' || keys, 'SELECT array_agg(key) AS keys FROM ' || keys) arrays,
    bench.table_of('rest_' || filter, format('SELECT bloom_remove_all(f, keys) AS f FROM %s, %s', filter, arrays)) rest;

SELECT bench.compare(format('%s, count per row, %s', kind, label),
    format('SELECT count(*) FROM %s WHERE bloom_count((SELECT f FROM %s), key) > 0', keys, filter),
    format('SELECT count(*) FROM %s WHERE (SELECT f FROM %s) @> key', keys, filter), NULL, n)
FROM inputs;
