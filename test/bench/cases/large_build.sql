-- A self-sized filter of 200 million distinct keys, in each plan, and whether it holds them.
-- One process can have more hashes than a serialised state takes.
SELECT bench.table_of('thousands', 'SELECT generate_series(0, 199999) * 1000::bigint AS first') AS made \gset
CREATE TEMP VIEW keys AS SELECT generate_series(first, first + 999) AS key FROM thousands;

CREATE FUNCTION pg_temp.build(plan text, settings text, grouping text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    started timestamptz := clock_timestamp();
    f bloom;
    took interval;
BEGIN
    EXECUTE settings;
    EXECUTE 'CREATE TABLE built AS SELECT bloom_agg(key) AS f FROM keys ' || grouping;
    took := clock_timestamp() - started;
    SELECT built.f::bytea INTO STRICT f FROM built;
    DROP TABLE built;
    RETURN (SELECT bench.line(plan || ', bits per key', bits / 2e8, NULL, format(
                '%s, error rate %s, keys missed %s', took, error_rate::float4,
                (SELECT count(*) FROM thousands
                 WHERE NOT bloom_might_contain_all(f, ARRAY(SELECT generate_series(first, first + 999))))))
            FROM bloom_info(f));
END $$;

SELECT pg_temp.build('serial', '', '');
SELECT pg_temp.build('hashed', 'SET LOCAL enable_sort = off', 'GROUP BY key < 0');
SELECT pg_temp.build('all in one worker', $$
    SET LOCAL max_parallel_workers_per_gather = 1; SET LOCAL parallel_leader_participation = off;
    SET LOCAL min_parallel_table_scan_size = 0; SET LOCAL parallel_setup_cost = 0$$, '');
