# A map that is built beside writers and old snapshots misses none of their rows.
#
# The index's expression stops a concurrent build at the row with the key 0: in its first scan,
# and in the second, which offers every row again.  Each row has a page to itself, but for HOT updates.

setup
{
    CREATE FUNCTION gate(key integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$
    DECLARE
        lock integer := (SELECT 1 + (phase LIKE 'index validation%')::integer FROM pg_stat_progress_create_index
                         WHERE pid = pg_backend_pid() AND key = 0);
    BEGIN
        PERFORM pg_advisory_lock_shared(lock), pg_advisory_unlock_shared(lock);
        RETURN key;
    END $$;
    CREATE TABLE t (key integer, tags integer[], note integer, filler char(500) DEFAULT '')
        WITH (fillfactor = 10, autovacuum_enabled = off);
    INSERT INTO t SELECT generate_series(0, 5);

    CREATE FUNCTION is_found(sought integer) RETURNS boolean STABLE LANGUAGE sql SET enable_seqscan = off
    AS 'SELECT count(*) > 0 FROM t WHERE gate(key) = sought';
    CREATE VIEW found AS
    SELECT string_agg(key::text, ' ' ORDER BY key) FILTER (WHERE is_found(key)) AS found,
           count(*) FILTER (WHERE NOT is_found(key)) AS missed FROM t;
}

teardown { DROP VIEW found; DROP TABLE t; DROP FUNCTION gate, is_found; }

session keeper
step stop_first { SELECT FROM pg_advisory_lock(1); }
step stop_second { SELECT FROM pg_advisory_lock(2); }
step go { SELECT FROM pg_advisory_unlock_all(); }

session builder
step create { CREATE INDEX t_keys ON t USING bloommap (gate(key), tags); }
step create_concurrently { CREATE INDEX CONCURRENTLY t_keys ON t USING bloommap (gate(key), tags); }
step reindex { REINDEX INDEX t_keys; }
step reindex_concurrently { REINDEX INDEX CONCURRENTLY t_keys; }
step built { SELECT entries, usable, found.* FROM bloom_map_info('t_keys'), found; }
step flooded { SELECT usable, found.* FROM bloom_map_info('t_keys'), found; }

session writer
step change { INSERT INTO t VALUES (6); UPDATE t SET key = 7 WHERE key = 1;
              UPDATE t SET note = 1 WHERE key = 2; DELETE FROM t WHERE key = 3; }
step flood { INSERT INTO t SELECT n, ARRAY(SELECT generate_series(1, 100000)) FROM generate_series(11, 15) n; }

session reader
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS started; }
step check { TABLE found; COMMIT; }

permutation stop_first create_concurrently change go built
permutation stop_second create_concurrently change go built
permutation create stop_first reindex_concurrently change go built
permutation create stop_second reindex_concurrently change go built

# The run from the first scan is merged away during the second.
permutation stop_second create_concurrently flood go flooded

# Before there is an index, a change of the key is a HOT update too.
permutation snapshot change create check
permutation create snapshot change reindex check
