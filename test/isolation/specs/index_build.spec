# CREATE INDEX CONCURRENTLY and REINDEX miss no row that is written meanwhile, or
# that an older snapshot still sees.

setup
{
    CREATE TABLE t (key integer) WITH (autovacuum_enabled = off);
    INSERT INTO t VALUES (1);

    -- Holds a build in its scan, at key 1, for as long as the lock is taken.
    CREATE FUNCTION pausing(key integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS
        'BEGIN IF key = 1 THEN PERFORM pg_advisory_xact_lock_shared(1); END IF; RETURN key; END';
}

teardown { DROP TABLE t; DROP FUNCTION pausing; }

session builder
step build { CREATE INDEX t_key ON t USING bloomfilter (pausing(key)); }
step build_concurrently { CREATE INDEX CONCURRENTLY t_key ON t USING bloomfilter (pausing(key)); }
step reindex { REINDEX INDEX t_key; }
step reindex_concurrently { REINDEX INDEX CONCURRENTLY t_key; }

session writer
step pause { SELECT FROM pg_advisory_lock(1); }
step resume { SELECT FROM pg_advisory_unlock(1); }
step begin { BEGIN; }
step insert_2 { INSERT INTO t VALUES (2); }
step insert_3 { INSERT INTO t VALUES (3); }
step delete_1 { DELETE FROM t WHERE key = 1; }
step commit { COMMIT; }
step progress { SELECT phase, blocks_total FROM pg_stat_progress_create_index WHERE relid = 't'::regclass; }

session reader
step prepare { PREPARE probe AS SELECT bloom_index_might_contain_each('t_key', ARRAY[1, 2, 3, 4]) AS maybe; }
step probe { EXECUTE probe; }
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS begun; }
step look_up { SELECT count(*), bloom_index_contains('t_key', 1) AS found FROM t WHERE pausing(key) = 1; }
step end { COMMIT; }
teardown { DEALLOCATE ALL; }

# Rows come during the scan, and from a transaction that the build then waits for.
permutation pause build_concurrently progress insert_2 prepare probe begin insert_3 resume probe commit probe
permutation build prepare probe pause reindex_concurrently insert_2 probe begin insert_3 resume probe commit probe

# A row that is deleted, but not for everyone.
permutation snapshot delete_1 build look_up end
permutation build snapshot delete_1 reindex look_up end
