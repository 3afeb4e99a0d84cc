-- One key against 10,000 stored filters of 64 kB, beside fetching them whole.
\ir ../one_process.sql
SELECT bench.table_of('shelf', $$
    SELECT f, f::bytea AS bytes
    FROM (SELECT bloom_agg(i, 0.01, 50000) AS f FROM generate_series(1, 1000000) i GROUP BY i % 10000) s$$)
    AS made \gset

SELECT bench.compare('10,000 filters', 'SELECT count(*) FROM shelf WHERE f @> 42',
                     'SELECT count(get_byte(bytes, 0)) FROM shelf', '>= 3', 1e4);
