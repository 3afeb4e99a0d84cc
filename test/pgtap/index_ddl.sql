-- An index stays complete through all that can happen to its table.
SELECT plan(39);
SET client_min_messages = warning;

-- Every key of the table is found, and the filter is in use.
CREATE FUNCTION complete(tab text, index text, label text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    all_found boolean;
BEGIN
    EXECUTE format('SELECT bool_and(bloom_index_might_contain(%2$L, key) AND bloom_index_contains(%2$L, key)) FROM %1$s',
                   tab, index) INTO all_found;
    RETURN ok(all_found AND NOT bloom_index_might_contain(index::regclass, '-1'), label);
END $$;

CREATE TABLE t (id integer PRIMARY KEY, key integer, note text);
CREATE INDEX t_key ON t USING bloomfilter (key) WITH (capacity = 5000);
INSERT INTO t VALUES (1, 1), (2, 2);
COPY t (id, key) FROM STDIN;
3	3
4	4
\.
UPDATE t SET key = 10 WHERE id = 1;
UPDATE t SET note = 'in place' WHERE id = 2;
INSERT INTO t VALUES (3, 30), (5, 5) ON CONFLICT (id) DO UPDATE SET key = excluded.key;
MERGE INTO t USING (VALUES (4, 40), (6, 6)) v (id, key) ON t.id = v.id
WHEN MATCHED THEN UPDATE SET key = v.key WHEN NOT MATCHED THEN INSERT VALUES (v.id, v.key);
SELECT complete('t', 't_key', 'INSERT, COPY, UPDATE, ON CONFLICT and MERGE');

VACUUM FULL t;
SELECT complete('t', 't_key', 'VACUUM FULL');
CLUSTER t USING t_pkey;
SELECT complete('t', 't_key', 'CLUSTER');
ALTER TABLE t ALTER key TYPE bigint USING key + 100;
SELECT complete('t', 't_key', 'ALTER TYPE with a rewrite');
ALTER TABLE t ALTER key TYPE varchar USING 'Key' || key;
ALTER TABLE t ALTER key TYPE citext;
SELECT ok(bloom_index_might_contain('t_key', 'KEY110'), 'ALTER TYPE with none');
ALTER TABLE t ALTER key TYPE integer USING substr(key, 4)::integer;
ALTER TABLE t SET UNLOGGED;
INSERT INTO t VALUES (7, 7);
SELECT complete('t', 't_key', 'SET UNLOGGED');
ALTER TABLE t SET LOGGED;
SELECT complete('t', 't_key', 'SET LOGGED');

BEGIN;
SAVEPOINT s;
INSERT INTO t SELECT i, i FROM generate_series(1000, 9000) i;
ROLLBACK TO s;
INSERT INTO t VALUES (8, 8), (9000, 9000);
SELECT complete('t', 't_key', 'growth that was rolled back');
SELECT bloom_index_snapshot('t_key') AS before \gset
SAVEPOINT s;
TRUNCATE t;
INSERT INTO t VALUES (1, 77);
SELECT bloom_index_might_contain('t_key', 77) AND NOT bloom_index_might_contain('t_key', 8) AS emptied \gset
ROLLBACK TO s;
SELECT ok(:'emptied', 'TRUNCATE empties the filter');
SELECT ok(bloom_index_snapshot('t_key') = :'before', 'and a rollback brings it back');
SELECT complete('t', 't_key', 'with all its layers');
COMMIT;

-- These truncate in place, with no invalidation.
CREATE TEMPORARY TABLE scratch (key integer) ON COMMIT DELETE ROWS;
CREATE INDEX scratch_key ON scratch USING bloomfilter (key) WITH (capacity = 5000);
SELECT $$INSERT INTO scratch SELECT generate_series(1, 6000); SELECT complete('scratch', 'scratch_key', 'ON COMMIT DELETE ROWS')$$
FROM generate_series(1, 2) \gexec
SELECT ok(NOT bloom_index_might_contain('scratch_key', 1), 'is empty after each commit');

-- One call in a function sees what the function has done since its last.
CREATE FUNCTION insert_and_probe() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    CREATE TABLE fresh (key integer);
    CREATE INDEX fresh_key ON fresh USING bloomfilter (key) WITH (capacity = 5000);
    FOR i IN 1..12000 LOOP
        IF i = 6000 THEN TRUNCATE fresh; END IF;
        INSERT INTO fresh VALUES (i);
        IF NOT bloom_index_might_contain('fresh_key', i) THEN RETURN false; END IF;
    END LOOP;
    RETURN true;
END $$;
SELECT ok(insert_and_probe(), 'probes between inserts, across growth and TRUNCATE');

-- Workers cannot read a temporary index.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
SELECT is((SELECT count(*) FROM fresh WHERE bloom_index_might_contain('scratch_key', key)), 0::bigint,
          'a temporary index in a query that could be parallel');
SELECT is((SELECT count(*) FROM fresh WHERE bloom_index_might_contain('fresh_key', key)), 6001::bigint,
          'a permanent one in a query that is');
RESET ALL;
SET client_min_messages = warning;

CREATE MATERIALIZED VIEW m AS SELECT id, key FROM t WITH NO DATA;
CREATE UNIQUE INDEX ON m (id);
CREATE INDEX m_key ON m USING bloomfilter (key);
SELECT throws_ok($$SELECT bloom_index_might_contain('m_key', 1)$$, '55000', NULL, 'a view that is not populated');
REFRESH MATERIALIZED VIEW m;
INSERT INTO t VALUES (11, 11);
REFRESH MATERIALIZED VIEW CONCURRENTLY m;
SELECT complete('m', 'm_key', 'a materialized view');

CREATE TABLE p (part integer, key integer) PARTITION BY LIST (part);
CREATE INDEX p_key ON p USING bloomfilter (key);
SELECT ok(NOT bloom_index_might_contain('p_key', 1) AND NOT bloom_index_snapshot('p_key') @> 1, 'no partitions');
CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1);
CREATE TABLE p2 PARTITION OF p FOR VALUES IN (2) PARTITION BY HASH (key);
CREATE TABLE p2a PARTITION OF p2 FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO p VALUES (1, 1), (2, 2);
UPDATE p SET part = 2, key = 12 WHERE key = 1;
SELECT complete('p', 'p_key', 'partitions of partitions, and a row that moved');
CREATE TABLE p3 (dropped text, key integer, part integer);
ALTER TABLE p3 DROP dropped;
INSERT INTO p3 VALUES (3, 3);
ALTER TABLE p ATTACH PARTITION p3 FOR VALUES IN (3);
SELECT complete('p', 'p_key', 'ATTACH PARTITION, with its columns in another order');
SELECT ok(bloom_might_contain_all(bloom_index_snapshot('p_key'), '{2,3,12}'::integer[]), 'a snapshot of all partitions');
SELECT is((bloom_index_info('p_key')).estimated_keys, 4::bigint, 'their figures are summed');
ALTER TABLE p DETACH PARTITION p3;
SELECT ok(NOT bloom_index_might_contain('p_key', 3), 'DETACH PARTITION');

CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER remote FOREIGN DATA WRAPPER nowhere;
CREATE FOREIGN TABLE p4 PARTITION OF p FOR VALUES IN (4) SERVER remote;
SELECT ok(bloom_index_might_contain('p_key', -1), 'a foreign partition may hold any key');
SELECT is((bloom_index_info('p_key')).error_rate, 1::float8, 'which is an error rate of 1');
SELECT throws_ok($$SELECT bloom_index_snapshot('p_key')$$, '55000', NULL, 'and no snapshot');
DROP FOREIGN TABLE p4;
CREATE INDEX p_only ON ONLY p USING bloomfilter ((key + 1));
SELECT ok(bloom_index_might_contain('p_only', 3), 'an index that the partitions do not have yet');

CREATE TABLE parent (key integer);
CREATE INDEX parent_key ON parent USING bloomfilter (key);
SELECT ok(NOT bloom_index_might_contain('parent_key', 5), 'a table with no child');
CREATE TABLE child (extra integer, key integer);
INSERT INTO child VALUES (50, 5);
CREATE INDEX ON child USING bloomfilter (extra);
CREATE INDEX ON child USING bloomfilter (key) WHERE extra < 0;
ALTER TABLE child INHERIT parent;
SELECT ok(bloom_index_might_contain('parent_key', -1) AND bloom_index_contains('parent_key', 5),
          'a child whose indexes are of other keys or rows');
CREATE INDEX ON child USING bloomfilter (key);
SELECT complete('parent', 'parent_key', 'a child with the same index');

-- This session has probed the old index, and must answer as a new one would.
SELECT 't_key'::regclass::oid AS old_index \gset
REINDEX INDEX CONCURRENTLY t_key;
SELECT throws_ok(format('SELECT bloom_index_might_contain(%s, 11)', :old_index), '42P01', NULL,
                 'an index that REINDEX CONCURRENTLY replaced');
SELECT complete('t', 't_key', 'the one that has its name');
SELECT 't_key'::regclass::oid AS old_index \gset
DROP INDEX t_key;
SELECT throws_ok(format('SELECT bloom_index_might_contain(%s, 11)', :old_index), '42P01', NULL, 'a dropped index');
SELECT ok(bloom_index_might_contain('p_only', 3), 'an invalid index');
ALTER INDEX p_only RENAME TO p_renamed;
CREATE INDEX p_only ON p USING bloomfilter ((-key));
SELECT ok(bloom_index_contains('p_renamed', 3), 'is not taken for the one that gets its name');

INSERT INTO parent VALUES (0), (1);
\set ON_ERROR_STOP off
\warn # The next error is expected.
CREATE INDEX CONCURRENTLY failed ON parent USING bloomfilter ((1 / key));
\set ON_ERROR_STOP on
SELECT ok(bloom_index_might_contain('failed', 1), 'an invalid index answers maybe');
SELECT ok(needs_reindex AND error_rate = 1, 'and is listed') FROM bloom_indexes WHERE index_name = 'failed'::regclass;
