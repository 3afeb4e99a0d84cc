-- What each of the extension's own kinds can do.
SELECT kind, can_add, can_remove FROM bloom_plan(0.01, 1000);

CREATE TABLE filters AS
SELECT kind, can_add, (SELECT bloom_agg(n, 0.01, NULL, kind) FROM generate_series(1, 5000) n) AS f FROM bloom_plan(0.01, 1000);

-- Of 5,000 keys that went in, and 5,000 that did not
SELECT kind, length(f::bytea) AS bytes, bloom_cardinality(f), present, absent
FROM filters, LATERAL (SELECT count(*) FILTER (WHERE f @> n), count(*) FILTER (WHERE f @> -n)
                       FROM generate_series(1, 5000) n) s (present, absent);

-- No rows give an empty filter of the kind.
SELECT (bloom_info(empty)).kind, bloom_cardinality(empty), empty @> 1 AS has_key, (f | empty) = f AS changes_no_union
FROM filters, LATERAL (SELECT bloom_agg(n, 0.01, NULL, kind) FROM generate_series(1, 0) n) s (empty);

-- All but static take more keys, and grow to keep their rate.
SELECT filters.kind, layers, error_rate <= 0.01 AS keeps_rate,
       bloom_might_contain_all(grown, ARRAY(SELECT generate_series(1, 10000))) AS keeps_keys
FROM (SELECT * FROM filters WHERE can_add OFFSET 0) filters,
     bloom_add_all(f, ARRAY(SELECT generate_series(5001, 10000))) grown, bloom_info(grown);
SELECT f + 0 FROM filters WHERE kind = 'static';

-- A static filter sizes itself, whatever the capacity.
SELECT bloom_agg(n, 0.01, 5, 'static') = bloom_agg(n, 0.01, NULL, 'static') AS same_bytes FROM generate_series(1, 5000) n;

DROP TABLE filters;
