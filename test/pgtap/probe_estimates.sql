-- The planner's estimate for a probe whose filter it knows.
SELECT plan(18);
SET max_parallel_workers_per_gather = 0;

-- ANALYZE reads every row of a table this small, so its statistics are always the same.
CREATE TABLE visits AS
SELECT i AS id, 'page' || i AS url, CASE WHEN i % 10 < 6 THEN 0 WHEN i % 10 < 9 THEN i % 10 END AS status,
       ARRAY[i] AS ids
FROM generate_series(1, 20000) i;
CREATE INDEX ON visits (upper(url));
ANALYZE visits;

CREATE FUNCTION share(condition text, f bloom) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) SELECT FROM visits WHERE ' || condition INTO plan USING f;
    RETURN round((plan->0->'Plan'->>'Plan Rows')::numeric / 20000, 3);
END $$;
CREATE FUNCTION ids_to(last integer, rate float8 DEFAULT 1e-6) RETURNS bloom
RETURN (SELECT bloom_agg(i, rate) FROM generate_series(1, last) i);

SELECT is(share('$1 @> id', ids_to(20000)), 1.000, 'a filter of every key');
SELECT is(share('$1 @> id', ids_to(10000)), 0.505, 'half the keys');
SELECT is(share('id <@ $1', ids_to(5000)), 0.257, 'a quarter, with <@');
SELECT is(share('bloom_might_contain($1, id)', ids_to(5000)), 0.257, 'with the function');
SELECT is(share('NOT $1 @> id', ids_to(5000)), 0.743, 'under NOT');
SELECT is(share('$1 @> id', ids_to(20)), 0.001, 'a small filter passes no more keys than it has');
SELECT ok(share('$1 @> id', (SELECT bloom_agg(-i) FROM generate_series(1, 5000) i)) BETWEEN 0.01 AND 0.02,
          'a filter of other keys passes about its error rate');
SELECT is(share('$1 @> url', (SELECT bloom_agg(url, 1e-6) FROM visits)), 1.000, 'text keys');
SELECT is(share('$1 @> upper(url)', (SELECT bloom_agg(upper(url), 1e-6) FROM visits)), 1.000,
          'an expression that has statistics');

SELECT is(share('$1 @> status', (SELECT bloom_agg(s, 1e-6) FROM unnest('{0,7}'::int[]) s)), 0.700,
          'common values count by their shares');
SELECT is(share('$1 @> status', NULL), 0.900, 'a NULL filter passes all keys but NULL');
SELECT is(share('$1 @> id', (SELECT bloom_agg(id, 1e-6, 20000, 'guava') FROM visits)), 1.000, 'another system''s kind');

SELECT is(share('(SELECT bloom_agg(id) FROM visits) @> id', NULL), 0.100, 'an unknown filter passes one row in ten');
SELECT is(share('$1 @> (id + 1)', ids_to(20000)), 0.100, 'so does a key with no statistics');
SELECT is(share('$1 && ids', ids_to(20000)), 0.100, 'and an array of keys');
SELECT is(share('$1 @> url', ids_to(20000)), 0.100, 'a key that may not fit the filter raises no error here');

CREATE FUNCTION failing() RETURNS bloom STABLE LANGUAGE plpgsql AS $$ BEGIN RAISE 'called'; END $$;
SELECT is(share('failing() @> id', NULL), 0.100, 'no function is called for an estimate');

CREATE ROLE estimates_reader;
GRANT SELECT ON visits TO estimates_reader;
ALTER TABLE visits ENABLE ROW LEVEL SECURITY;
CREATE POLICY all_rows ON visits USING (id > 0);
SET ROLE estimates_reader;
SELECT is(share('$1 @> id', ids_to(20000)), 0.100, 'under row security the statistics are not probed');
RESET ROLE;
DROP OWNED BY estimates_reader;
DROP ROLE estimates_reader;
