-- A stored filter probed for each row, in scans of the same column or expression.  One key in ten is present.
SELECT max(n) AS n FROM unnest(:'sizes'::bigint[]) n \gset
CREATE TEMP TABLE inputs AS
SELECT type, bench.probes(type, :n) AS probes, bench.keys(type, :n) AS keys, bench.filter(type, :n) AS filter,
       CASE type WHEN 'text' THEN 'lower(key)' WHEN 'bigint' THEN 'key + 0' ELSE 'coalesce(key, key)' END AS expression
FROM unnest(:'types'::text[]) type;
VACUUM;

CREATE FUNCTION pg_temp.report(workers text, n bigint) RETURNS SETOF text
BEGIN ATOMIC
    SELECT unnest(ARRAY[
        bench.report(type || ', subquery' || workers, s[2], s[1], '<= 0.8', n),
        bench.report(type || ', join' || workers, s[3], s[1], '<= 0.8', n),
        bench.report(type || ', NOT' || workers, s[4], s[1], NULL, n),
        bench.report(type || ', every key present' || workers, s[5], s[1], NULL, n),
        bench.report(type || ', outside WHERE' || workers, s[6], s[1], NULL, n),
        bench.report(type || ', ' || expression || workers, s[8], s[7], '<= 1.5', n)])
    FROM inputs, format('(SELECT f FROM %s)', filter) f, bench.seconds(
        bench.scan(probes),
        format('SELECT count(*) FROM %s WHERE %s @> key', probes, f),
        format('SELECT count(*) FROM %s, %s WHERE f @> key', probes, filter),
        format('SELECT count(*) FROM %s WHERE NOT %s @> key', probes, f),
        format('SELECT count(*) FROM %s WHERE %s @> key', keys, f),
        format('SELECT count(*) FILTER (WHERE %s @> key) FROM %s', f, probes),
        format('SELECT count(%s) FROM %s', expression, probes),
        format('SELECT count(*) FROM %s WHERE %s @> (%s)', probes, f, expression)) s;
END;
SELECT pg_temp.report('', :n);
SET max_parallel_workers_per_gather = 0;
SELECT pg_temp.report(', serial', :n);
