-- A map has every pair at each step of its growth, and after a build that spills to disk.
SELECT plan(17);
\ir map_compare.psql

-- The table is temporary, so that no other session's snapshot keeps its deleted rows.
-- Row i has the keys from 500 i on, and some that many rows share.
CREATE FUNCTION keys_of(id int) RETURNS int[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(SELECT generate_series(500 * id, 500 * id + 499)) || ARRAY[-1, -10 - id % 2, -20 - id % 3]
$$;
CREATE TEMPORARY TABLE t (id int, keys int[]) WITH (fillfactor = 10);
ALTER TABLE t ALTER keys SET STORAGE PLAIN;
CREATE INDEX map ON t USING bloommap (keys);

-- A search by @> gives a row's page only if the index has all of these keys.  NULL if no row was tried.
CREATE FUNCTION finds_rows(step int, stride int) RETURNS boolean LANGUAGE sql SET enable_seqscan = off AS $$
    SELECT bool_and(EXISTS (SELECT FROM t WHERE keys @> (ARRAY[-1, -20 - p.id % 3] || ARRAY(
               SELECT 500 * p.id + step % 10 * 50 + generate_series(0, 49))) OFFSET 0))
    FROM t p WHERE (p.id + step) % stride = 0
$$;

-- The last merges make a run whose directory has several pages.
CREATE TABLE steps (step int, runs int, merging boolean, finds_rows boolean, problem text);
DO $$
BEGIN
    FOR step IN 0..299 LOOP
        INSERT INTO t SELECT id, keys_of(id) FROM generate_series(30 * step + 1, 30 * step + 30) id;
        INSERT INTO steps
        SELECT step, runs, merging, finds_rows(step, step + 1),
               CASE WHEN merging
                    THEN (compare($q$SELECT id FROM t WHERE keys && '{-10}' AND keys && '{-20}' AND id % 50 = 0$q$)).problem END
        FROM bloom_map_info('map');
    END LOOP;
END $$;
SELECT ok(count(*) FILTER (WHERE merging) > 1 AND count(*) FILTER (WHERE change < 0) > 1,
          'some steps end with a merge under way, and merges do end')
FROM (SELECT merging, runs - lag(runs) OVER (ORDER BY step) AS change FROM steps) changes;
SELECT is_empty('SELECT * FROM steps WHERE finds_rows IS NOT TRUE OR problem IS NOT NULL', 'no step misses a row');

CREATE FUNCTION has_all_pairs(stage text, rows int) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT ok(finds_rows(3, 7), stage || ': rows are found')
    UNION ALL SELECT ok(entries BETWEEN rows * 503 * 0.98 AND rows * 503 * 1.02, stage || ': each pair is there once')
              FROM bloom_map_info('map')
    UNION ALL SELECT agrees($q$SELECT id FROM t WHERE keys @> '{-1,-10,-20}'$q$, stage || ': common keys', 9000 / 6)
$$;
SELECT has_all_pairs('grown', 9000);

-- VACUUM replaces so many pairs in several steps.
DELETE FROM t WHERE id % 5 IN (1, 2);
VACUUM t;
SELECT has_all_pairs('rebuilt by VACUUM', 5400);

REINDEX INDEX map;
SELECT * FROM bloom_map_info('map') \gset built_
SELECT min_val AS least FROM pg_settings WHERE name = 'maintenance_work_mem' \gset
SET maintenance_work_mem = :least;
SET temp_file_limit = 0;
SELECT throws_ok('REINDEX INDEX map', '53400', NULL, 'the least maintenance_work_mem makes a build spill');
RESET temp_file_limit;
REINDEX INDEX map;
SELECT has_all_pairs('spilled', 5400);
SELECT is((bytes, entries), (:built_bytes::bigint, :built_entries::bigint), 'a build that spills makes the same index')
FROM bloom_map_info('map');
RESET maintenance_work_mem;

-- A search of several keys starts from the rarest, and has another way if all are on over 32,768 pages.
-- The least work_mem makes the server's bitmaps lossy too.
CREATE UNLOGGED TABLE wide (id int, tags int[], pad char(400) DEFAULT '') WITH (fillfactor = 10, autovacuum_enabled = off);
INSERT INTO wide SELECT i, ARRAY[-1 - (i % 100 = 0)::int, -3 - (i % 99 = 0)::int, i % 10, 10 + i % 101, 1000 + i % 1001]
FROM generate_series(1, 30000) i;
CREATE INDEX ON wide USING bloommap (tags);
INSERT INTO wide SELECT id + 30000, tags FROM wide WHERE id <= 4000;
SET work_mem = 64;
SELECT agrees(format('SELECT id FROM wide WHERE tags @> %L', tags), 'the keys ' || tags, pages)
FROM (VALUES ('{-1,-3}', 33700), ('{-1,5}', 3400), ('{5,-3,17}', 40), ('{-1,-3,1007,7}', 5)) v (tags, pages);
