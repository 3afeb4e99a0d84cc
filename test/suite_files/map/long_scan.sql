/*
 * Scans that last while renew.pgbench replaces every run, and uses its pages again.
 *
 * They ask for all keys of one row, and must find each.  The row is not committed, so no
 * time goes into a recheck, and the number of pages that the index gave is all there is to see.
 */
CALL create_wide('lasting');
ALTER TABLE lasting SET (autovacuum_enabled = off, vacuum_truncate = off);
CREATE TABLE renewals ();
BEGIN;
INSERT INTO lasting VALUES (100000, 0);
PREPARE TRANSACTION 'lasting';

-- A few of the keys share a hash.  A rebuild leaves each hash once.
CALL add_dead_rows('lasting', 12);
VACUUM lasting;
CREATE TABLE hashes AS SELECT entries FROM bloom_map_info('lasting_keys');

-- The fewest pages that the condition got, once three scans have each outlasted two renewals.
CREATE FUNCTION fewest_pages(condition text) RETURNS numeric LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    before bigint;
    long_scans integer := 0;
    plan jsonb;
    fewest numeric;
BEGIN
    EXECUTE 'PREPARE scan AS SELECT FROM lasting WHERE ' || condition;
    EXECUTE 'EXECUTE scan';
    WHILE long_scans < 3 LOOP
        ASSERT clock_timestamp() < statement_timestamp() + '2 min', 'the scans are too short';
        before := count(*) FROM renewals;
        EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) EXECUTE scan' INTO plan;
        long_scans := long_scans + (count(*) >= before + 2)::integer FROM renewals;
        fewest := least(fewest, (plan #>> '{0,Plan,Plans,0,Actual Rows}')::numeric);
    END LOOP;
    DEALLOCATE scan;
    RETURN fewest;
END $$;

-- The first gives a page for each hash that it finds.  The second gives one if it finds them all.
CREATE VIEW long_scans AS
SELECT fewest_pages(format('keys(id, count) && %L', keys(0, 100000))) >= (TABLE hashes) AS finds_each,
       fewest_pages(string_agg(format('keys(id, count) @> %L', some_keys), ' AND ')) >= 1 AS finds_all
FROM (SELECT array_agg(key) AS some_keys FROM unnest(keys(0, 100000)) key GROUP BY key / 50) chunks;
