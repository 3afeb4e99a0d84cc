# Writers and readers race with each stage of a map's rebuild, and miss no row.
#
# The index's expression stops VACUUM at the row with the key 0: first when it samples the
# table, and again when it reads the table after the seal.  It also stops the insert of the
# key -1, between the table and the index.  Each row has a page to itself, but for HOT updates.

setup
{
    CREATE FUNCTION gate(key integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$
    DECLARE
        name text := current_setting('application_name');
        lock integer;
    BEGIN
        IF key = 0 AND name LIKE '%/vacuum' THEN
            lock := set_config('map.visits', (coalesce(nullif(current_setting('map.visits', true), ''), '0')::integer + 1)::text, true);
        ELSIF key = -1 AND name LIKE '%/slow' THEN
            lock := 3;
        END IF;
        PERFORM pg_advisory_lock_shared(lock), pg_advisory_unlock_shared(lock);
        RETURN key;
    END $$;
    CREATE TABLE t (key integer, tags integer[], note integer, filler char(500) DEFAULT '')
        WITH (fillfactor = 10, autovacuum_enabled = off, vacuum_truncate = off);
    CREATE INDEX t_keys ON t USING bloommap (gate(key), tags);
    INSERT INTO t VALUES (0, ARRAY(SELECT generate_series(1, 10000)));
    INSERT INTO t SELECT generate_series(1, 5);

    CREATE FUNCTION is_found(sought integer) RETURNS boolean STABLE LANGUAGE sql SET enable_seqscan = off
    AS 'SELECT count(*) > 0 FROM t WHERE gate(key) = sought';
    CREATE VIEW found AS
    SELECT string_agg(key::text, ' ' ORDER BY key) FILTER (WHERE is_found(key)) AS found,
           count(*) FILTER (WHERE NOT is_found(key)) AS missed FROM t;

    DO $$ BEGIN
        INSERT INTO t VALUES (99, ARRAY(SELECT generate_series(200001, 230000)));
        RAISE EXCEPTION 'these entries are stale';
    EXCEPTION WHEN raise_exception THEN END $$;
}

teardown { DROP VIEW found; DROP TABLE t; DROP FUNCTION gate, is_found; }

session keeper
step stop_sample { SELECT FROM pg_advisory_lock(1); }
step stop_rebuild { SELECT FROM pg_advisory_lock(2); }
step stop_insert { SELECT FROM pg_advisory_lock(3); }
step go_sample { SELECT FROM pg_advisory_unlock(1); }
step go_rebuild { SELECT FROM pg_advisory_unlock(2); }
step go_insert { SELECT FROM pg_advisory_unlock(3); }
step cancel { SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity
              WHERE datname = current_database() AND application_name LIKE '%/vacuum'; }
step stage { SELECT entries / 10000 AS ten_thousands, pending_entries FROM bloom_map_info('t_keys'); }
step flood_stage { SELECT entries < 625000 AS is_shed FROM bloom_map_info('t_keys'); }

session vacuum
step vacuum { VACUUM t; }
step after_vacuum { TABLE found; }

session writer
step begin { BEGIN; }
step insert { INSERT INTO t VALUES (6); }
step insert_again { INSERT INTO t VALUES (7); }
step flood { INSERT INTO t SELECT n, ARRAY(SELECT generate_series(1, 100000)) FROM generate_series(11, 15) n; }
step update { UPDATE t SET key = 8 WHERE key = 1; }
step update_hot { UPDATE t SET note = 1 WHERE key = 2; }
step delete { DELETE FROM t WHERE key = 3; }
step commit { COMMIT; }
step rollback { ROLLBACK; }

session slow
step slow_insert { INSERT INTO t VALUES (-1); }

session reader
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE found; }
step check { TABLE found; }
step end { COMMIT; }

# An insert before the seal is read from the table.  Its session then knows a page of the list that is closed.
permutation stop_sample vacuum insert stage go_sample after_vacuum stage insert_again check

# One after the seal stays in the list, and the runs that a flood makes are not merged with sealed ones.
permutation insert stop_rebuild vacuum stage insert_again check go_rebuild after_vacuum stage
permutation check stop_rebuild vacuum flood check go_rebuild after_vacuum flood_stage check

# A row is in the table before the seal, and in the index only during the rebuild, or after it.
permutation stop_insert slow_insert stop_rebuild vacuum go_insert go_rebuild after_vacuum stage
permutation stop_insert slow_insert vacuum stage go_insert check

# Rows change on pages that the rebuild has yet to read.
permutation snapshot stop_rebuild vacuum update update_hot delete go_rebuild after_vacuum stage check end check

# The changes are not committed when it reads them.
permutation begin insert update update_hot delete vacuum stage check commit check
permutation begin insert update update_hot delete vacuum stage rollback check

# A rebuild is cancelled after its seal.  Its session goes on, and a later rebuild takes over.
permutation stop_rebuild vacuum insert cancel(vacuum) go_rebuild after_vacuum stage insert_again vacuum stage check
