-- Other ways to give one filter for every row, beside a subquery.
CREATE TABLE spread (key integer) PARTITION BY HASH (key);
SELECT format('CREATE UNLOGGED TABLE spread%s PARTITION OF spread FOR VALUES WITH (MODULUS 100, REMAINDER %1$s)', i)
FROM generate_series(0, 99) i \gexec
INSERT INTO spread SELECT generate_series(1, 1000000);
CREATE UNLOGGED TABLE halves AS SELECT key % 2 AS half, bloom_agg(key, 0.01, 1e7) AS f FROM spread GROUP BY 1;
CREATE UNLOGGED TABLE whole AS TABLE spread;
VACUUM ANALYZE spread, halves, whole;

CREATE FUNCTION pg_temp.by_variable() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    held bloom := (SELECT f FROM halves WHERE half = 0);
    hits bigint;
BEGIN
    EXECUTE 'SELECT count(*) FROM spread WHERE $1 @> key' INTO hits USING held;
    RETURN hits;
END $$;

SELECT bench.compare('13 MB as a parameter, 100 partitions', 'SELECT pg_temp.by_variable()',
                     'SELECT count(*) FROM spread WHERE (SELECT f FROM halves WHERE half = 0) @> key', '<= 1.5', 1e6);
\ir ../one_process.sql
SELECT bench.compare('a union in a join',
                     'SELECT count(*) FROM whole, halves a, halves b WHERE a.half = 0 AND b.half = 1 AND (a.f | b.f) @> key',
                     'SELECT count(*) FROM whole WHERE (SELECT bloom_union_agg(f) FROM halves) @> key', '<= 2', 1e6);
SELECT bench.compare('two filters in turn, beside one', 'SELECT count(*) FROM whole, halves WHERE f @> key',
                     'SELECT count(*) FROM whole, halves WHERE half = 0 AND f @> key', '<= 3', 1e6);
DROP TABLE spread, halves, whole;
