-- The batch scan for arrays of keys, against the functions called for each row.
SELECT plan(42);
SELECT setseed(0.25) \gset
SET max_parallel_workers_per_gather = 0;

-- Some arrays are NULL, empty, have NULLs or two dimensions, or are long enough to be out of line.
CREATE TABLE posts AS
SELECT i AS id, CASE WHEN i % 97 = 0 THEN NULL WHEN i % 89 = 0 THEN ARRAY[[i, 1], [2, 3]] ELSE ARRAY(
    SELECT CASE WHEN random() > 0.05 THEN (random() * CASE WHEN i % 2 = 0 THEN 4000 ELSE 1100 END)::integer END
    FROM generate_series(1, CASE WHEN i % 500 = 0 THEN 3000 ELSE i % 5 END)) END AS numbers
FROM generate_series(1, 3000) i;
ALTER TABLE posts ADD words text[];
UPDATE posts SET words = numbers::text[];
CREATE TABLE filters AS
SELECT kind, bloom_agg(i, 0.01, 1000, kind) AS of_numbers, bloom_agg(i::text, 0.01, 1000, kind) AS of_words
FROM generate_series(1, 1000) i, unnest('{blocked,cuckoo,guava}'::text[]) kind GROUP BY kind;
ANALYZE;

CREATE FUNCTION compare(condition text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    query text := 'SELECT array_agg(id ORDER BY id) FROM posts WHERE ' || condition;
    plan jsonb;
    by_page integer[];
    by_row integer[];
BEGIN
    SET LOCAL bloomfilter.enable_batch_scan = on;
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || query INTO plan;
    EXECUTE query INTO by_page;
    SET LOCAL bloomfilter.enable_batch_scan = off;
    EXECUTE query INTO by_row;
    RETURN ok(by_page = by_row AND cardinality(by_row) BETWEEN 100 AND 2900
              AND plan @? 'strict $.**."Bloom Filters"[*] ? (@.Size > 0)', condition);
END $$;

SELECT compare(format(form, format('(SELECT of_%s FROM filters WHERE kind = %L)', keys, kind), keys))
FROM unnest('{blocked,cuckoo,guava}'::text[]) kind, unnest('{numbers,words}'::text[]) keys,
     unnest(ARRAY['%s && %s', 'NOT %s && %s', 'bloom_might_contain_all(%s, %s)', 'NOT bloom_might_contain_all(%s, %s)',
                  'bloom_might_contain_any(%s, %s[1:2])', 'id %% 3 = 0 AND %s && %s', '%s && %s AND id > 1000']) form;
