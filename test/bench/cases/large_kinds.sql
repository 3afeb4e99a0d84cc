-- The counting, cuckoo and static kinds at their largest, and whether they hold their keys.
SELECT bench.table_of('thousands', 'SELECT generate_series(0, 199999) * 1000::bigint AS first') AS made \gset

-- `distinct_keys` must be whole thousands.  The rows past them repeat the first keys.
CREATE FUNCTION pg_temp.build(label text, kind text, capacity float8, rows bigint, distinct_keys bigint)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    query text := format($q$CREATE TABLE built AS SELECT bloom_agg((first + i) %% %s, 0.01, %L, %L) AS f
        FROM thousands, generate_series(0, 999) i WHERE first < %s$q$, distinct_keys, capacity, kind, rows);
    started timestamptz := clock_timestamp();
    took interval;
    plan json;
    f bloom;
    lost bigint;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    ASSERT (plan::text ~ '"Partial Mode": "Partial"') = (label ~ 'worker');
    EXECUTE query;
    took := clock_timestamp() - started;
    SELECT built.f::bytea INTO STRICT f FROM built;
    DROP TABLE built;
    -- A key that came twice must outlast one removal.
    IF rows > distinct_keys THEN
        f := bloom_remove_all(f, ARRAY(SELECT generate_series(0, least(rows - distinct_keys, 1000000) - 1)));
    END IF;
    SELECT count(*) INTO lost FROM thousands
    WHERE first < distinct_keys AND NOT bloom_might_contain_all(f, ARRAY(SELECT generate_series(first, first + 999)));
    RETURN (SELECT bench.line(format('%s, %s, bits per key', build.kind, label), bits::float8 / distinct_keys, NULL,
                format('%s, layers %s, error rate %s, keys missed %s', took, layers, error_rate::float4, lost))
            FROM bloom_info(f));
END $$;

SELECT pg_temp.build('100M keys', 'static', NULL, 100000000, 100000000);

-- One worker has more hashes than a serialised state takes.
SET max_parallel_workers_per_gather = 2;
SET max_parallel_workers = 1;
SET parallel_leader_participation = off;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
SELECT pg_temp.build('140M keys, one worker', 'static', NULL, 140000000, 140000000);
SELECT pg_temp.build('140M rows, one worker', 'cuckoo', NULL, 140000000, 139000000);
SELECT pg_temp.build('140M, a capacity, one worker', 'cuckoo', 140000000, 140000000, 139000000);
SELECT pg_temp.build('140M rows, one worker', 'counting', NULL, 140000000, 20000000);
