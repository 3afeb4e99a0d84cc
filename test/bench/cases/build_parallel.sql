-- How many times as fast bloom_agg is with one worker, beside the same for count().
\ir ../one_process.sql
SELECT count(bench.keys(type, n)) AS made FROM bench.inputs(:'types', :'sizes') \gset
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;

SELECT bench.compare(name || ', ' || label,
    format('SET max_parallel_workers_per_gather = 1; SELECT %s IS NULL FROM %s', call, keys),
    format('SET max_parallel_workers_per_gather = 0; SELECT %s IS NULL FROM %s', call, keys),
    '>= 1.6', n)
FROM bench.inputs(:'types', :'sizes'), bench.keys(type, n) keys,
    LATERAL (VALUES ('count() itself', 'count(key)'),
                    ('with a capacity', format('bloom_agg(key, 0.01, %s)', n)),
                    ('self-sized', 'bloom_agg(key)')) c (name, call);
