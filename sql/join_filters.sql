-- Join filters need the library before the query is planned, as session_preload_libraries gives it.
LOAD 'bloomfilter';
SET max_parallel_workers_per_gather = 0;
CREATE TABLE shops AS SELECT i AS id, i % 50 AS region FROM generate_series(1, 1000) i;
CREATE TABLE sales AS SELECT i AS id, i % 1000 + 1 AS shop FROM generate_series(1, 30000) i;
CREATE TABLE refunds AS SELECT i * 100 AS sale FROM generate_series(1, 400) i;
ANALYZE shops, sales, refunds;

-- What each filter did, from EXPLAIN ANALYZE.
CREATE FUNCTION filters(query text)
RETURNS TABLE (action text, keys jsonb, kb integer, removed_share numeric, turned_off boolean)
LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || query INTO plan;
    RETURN QUERY
    SELECT f->>'Action', f->'Keys', (f->>'Size')::integer,
           round((f->>'Rows Removed')::numeric / (f->>'Rows Probed')::numeric, 2), (f->>'Turned Off')::boolean
    FROM jsonb_path_query(plan, 'strict $.**."Bloom Filters"[*]') f ORDER BY 1;
END $$;

-- They are off by default.
\set by_region 'SELECT count(*) FROM sales JOIN shops s ON s.id = shop WHERE region = 7'
EXPLAIN (COSTS off) :by_region;
:by_region;

SET bloomfilter.enable_join_filters = on;
EXPLAIN (COSTS off) :by_region;
:by_region;
SELECT * FROM filters(:'by_region');

-- A filter that every row passes turns itself off.
SELECT * FROM filters('SELECT count(*) FROM sales JOIN shops s ON s.id = shop');

-- A key that could overflow is not computed early, so this join has no filter.
EXPLAIN (COSTS off) SELECT count(*) FROM sales JOIN shops s ON s.id = shop + 1 WHERE region = 7;

-- PostgreSQL 15 hashes the large side of this join, and later majors the small one.
\set unknown_sales 'SELECT count(*) FROM refunds WHERE NOT EXISTS (SELECT FROM sales WHERE id = sale)'
:unknown_sales;
SELECT * FROM filters(:'unknown_sales');

-- The batch scan also probes a bloom value.
CREATE TABLE refunded AS SELECT bloom_agg(sale, 1e-6) AS f FROM refunds;
\set by_value 'SELECT count(*) FROM sales WHERE (SELECT f FROM refunded) @> id'
:by_value;
SELECT * FROM filters(:'by_value');
SET bloomfilter.enable_batch_scan = off;
:by_value;
SELECT * FROM filters(:'by_value');

DROP TABLE shops, sales, refunds, refunded;
DROP FUNCTION filters;
