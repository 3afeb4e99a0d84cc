-- Union and intersection, of filters that are stored in each way.
SELECT plan(24);

CREATE FUNCTION span(first int, last int) RETURNS int[] RETURN ARRAY(SELECT generate_series(first, last));
CREATE FUNCTION filter(capacity int, first int, last int, kind text DEFAULT 'blocked') RETURNS bloom
RETURN bloom_add_all(bloom_create(0.01, capacity, kind), span(first, last));

CREATE TABLE parts (capacity int, kind text, part int, f bloom, compressed bloom) WITH (parallel_workers = 2);
ALTER TABLE parts ALTER compressed SET STORAGE extended;
INSERT INTO parts
SELECT capacity, kind, part, f, f
FROM unnest('{20,400,10000,200000}'::int[]) capacity, unnest('{blocked,classic}'::text[]) kind, generate_series(0, 19) part,
    filter(capacity, part * capacity / 20 + 1, (part + 1) * capacity / 20, kind) f;
CREATE TABLE before AS SELECT md5(string_agg(f::text || compressed::text, '' ORDER BY capacity, kind, part)) FROM parts;
SELECT cmp_ok(count(pg_column_compression(compressed)), '>', 0::bigint, 'some inputs are compressed') FROM parts;

CREATE VIEW unions AS
SELECT capacity, kind, bloom_union_agg(f) AS f, bloom_union_agg(compressed) AS compressed,
       bloom_intersect_agg(f + 1) AS common
FROM parts GROUP BY capacity, kind;
SET max_parallel_workers_per_gather = 0;
CREATE TABLE serial AS TABLE unions;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
CREATE TABLE parallel AS TABLE unions;
CREATE FUNCTION plan_of(query text) RETURNS json LANGUAGE plpgsql AS
$$DECLARE plan json; BEGIN EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan; RETURN plan; END$$;
SELECT alike(plan_of('TABLE unions')::text, '%Partial%', 'the aggregates run in parallel');
RESET ALL;

SELECT ok(f = filter(capacity, 1, capacity, kind) AND compressed = f AND common @> 1,
          format('a union of %s %s keys is the one-pass build', capacity, kind))
FROM serial;
SELECT set_eq('TABLE serial', 'TABLE parallel', 'in parallel too');

SELECT ok(bool_and((a.f | b.compressed) = (b.f | a.f) AND (a.f | a.f) = a.f AND (a.f & a.compressed) = a.f AND
                   (a.f + 0) @> 0 AND (bloom_check_and_add(a.f, '{-1}'::int[])).filter @> -1),
          'unions commute, and a filter is its own union and intersection')
FROM parts a JOIN parts b USING (kind) WHERE a.part < 2 AND b.part < 2;
SELECT is(md5(string_agg(f::text || compressed::text, '' ORDER BY capacity, kind, part)), (TABLE before),
          'no argument was modified') FROM parts;

SET client_min_messages = error;
CREATE TABLE operands AS
SELECT first, last, filter(capacity, first, last) AS f
FROM unnest('{10,3000,10000}'::int[]) capacity, (VALUES (1, 3000), (2001, 5000), (2500, 2510)) v (first, last)
UNION ALL SELECT 1, 3000, bloom_add_all(bloom_create(0.01, 10), ARRAY(SELECT generate_series(3000, 1, -1)));
SELECT ok(bool_and(bloom_might_contain_all(a.f | b.f, span(a.first, a.last) || span(b.first, b.last))),
          'a union of any sizes holds every key of either'),
       ok(bool_and(bloom_might_contain_all(a.f & b.f, span(greatest(a.first, b.first), least(a.last, b.last)))),
          'an intersection of any sizes holds every key of both')
FROM operands a, operands b \g (fieldsep='\n')
SELECT cmp_ok(bloom_cardinality(filter(10000, 1, 3000) & filter(10000, 2901, 6000)), '<', 1000::bigint,
              'an intersection of one shape drops keys');
SELECT ok((bloom_info(filter(1000, 1, 1000) | filter(1000, 1001, 2000))).error_rate < 0.02,
          'full layers stay side by side');

SELECT ok(bloom_union_agg(f) IS NULL AND bloom_union_agg(f) @> 2 AND
          bloom_union_agg(f) FILTER (WHERE f IS NOT NULL) = filter(10, 1, 1),
          'a NULL filter in place ' || place || ' makes a union NULL')
FROM generate_series(1, 3) place, generate_series(1, 3) i,
     LATERAL (SELECT CASE WHEN i <> place THEN filter(10, 1, 1) END) s (f)
GROUP BY place ORDER BY place;

-- Each partition gives a partial state: of no rows, of filters, or of a NULL among them.
CREATE TABLE days (day int, f bloom) PARTITION BY RANGE (day);
SELECT format('CREATE TABLE days%s PARTITION OF days FOR VALUES FROM (%1$s) TO (%1$s + 10)', day)
FROM generate_series(0, 30, 10) day \gexec
INSERT INTO days SELECT day, CASE WHEN day <> 25 THEN filter(100, day, day) END FROM generate_series(10, 39) day;
SET enable_partitionwise_aggregate = on;
CREATE VIEW weeks AS
SELECT bloom_union_agg(f) AS every, bloom_union_agg(f) FILTER (WHERE day < 25) AS finished FROM days;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT ok(plan_of('TABLE weeks')::text LIKE '%Partial%' AND every IS NULL AND finished = filter(100, 10, 24),
          'partial states tell a NULL filter from no rows')
FROM weeks;
RESET ALL;
SET client_min_messages = error;

SELECT ok(bool_and(running = filter(100, 1, i)), 'a union can be a window function')
FROM (SELECT i, bloom_union_agg(filter(100, i, i)) OVER (ORDER BY i) AS running FROM generate_series(1, 100) i) s;

SELECT throws_ok('SELECT bloom_union_agg(filter(i * 100, i, i)) FROM generate_series(1, 65) i', '54000', NULL,
                 'layers have a cap');
SELECT ok(bloom_might_contain_all(bloom_union_agg(filter(50, i * 50, i * 50 + 49)), span(50, 5049)),
          'past the cap, layers of one shape are merged')
FROM generate_series(1, 100) i;
