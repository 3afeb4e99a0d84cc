# Writers and readers race with each stage of a bloomfilter index's rebuild, and miss no row.
#
# The index's expression stops VACUUM at the row with the key 0: first when it counts the
# table's keys, and again when it reads the table after the seal.  A second such row, at the
# table's end, doubles those visits.  The expression also stops the insert of the key -1,
# between the table and the index.  The keys from 101 on are stale.

setup
{
    CREATE FUNCTION gate(key integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$
    DECLARE
        name text := current_setting('application_name');
        lock integer;
    BEGIN
        IF key = 0 AND name LIKE '%/vacuum' THEN
            lock := set_config('filter.visits', (coalesce(nullif(current_setting('filter.visits', true), ''), '0')::integer + 1)::text, true);
        ELSIF key = -1 AND name LIKE '%/slow' THEN
            lock := 3;
        END IF;
        IF lock IS NOT NULL THEN
            PERFORM pg_advisory_lock_shared(lock), pg_advisory_unlock_shared(lock);
        END IF;
        RETURN key;
    END $$;
    CREATE TABLE t (key integer, note integer, filler char(500) DEFAULT '')
        WITH (fillfactor = 10, autovacuum_enabled = off, vacuum_truncate = off);
    CREATE INDEX t_key ON t USING bloomfilter (gate(key)) WITH (error_rate = 1e-9);
    INSERT INTO t SELECT generate_series(0, 5);

    CREATE VIEW found AS
    SELECT string_agg(key::text, ' ' ORDER BY key) FILTER (WHERE bloom_index_might_contain('t_key', key)) AS found,
           count(*) FILTER (WHERE NOT bloom_index_might_contain('t_key', key)) AS missed FROM t;

    DO $$ BEGIN
        INSERT INTO t SELECT generate_series(101, 300), 0, NULL;
        RAISE EXCEPTION 'these keys are stale';
    EXCEPTION WHEN raise_exception THEN END $$;
}

teardown { DROP VIEW found; DROP TABLE t; DROP FUNCTION gate; }

session keeper
step stop_count { SELECT FROM pg_advisory_lock(1); }
step stop_rebuild { SELECT FROM pg_advisory_lock(2); }
step stop_insert { SELECT FROM pg_advisory_lock(3); }
step stop_fourth_visit { SELECT FROM pg_advisory_lock(4); }
step stop_fifth_visit { SELECT FROM pg_advisory_lock(5); }
step go_count { SELECT FROM pg_advisory_unlock(1); }
step go_rebuild { SELECT FROM pg_advisory_unlock(2); }
step go_insert { SELECT FROM pg_advisory_unlock(3); }
step go_on { SELECT FROM pg_advisory_unlock_all(); }
step cancel { SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity
              WHERE datname = current_database() AND application_name LIKE '%/vacuum'; }
step stage { SELECT layers, NOT bloom_index_might_contain('t_key', 101) AS is_shed FROM bloom_index_info('t_key'); }

session vacuum
step vacuum { VACUUM t; }
step change_rate { ALTER INDEX t_key SET (error_rate = 1e-6); }
step after_flood { }
step after_vacuum { TABLE found; }

session writer
step begin { BEGIN; }
step insert { INSERT INTO t VALUES (6); }
step insert_again { INSERT INTO t VALUES (7); }
step insert_stale { INSERT INTO t VALUES (200); }
step flood { INSERT INTO t SELECT generate_series(1001, 7000), 0, NULL; }
step second_gate { INSERT INTO t VALUES (0); }
step update { UPDATE t SET key = 8 WHERE key = 1; }
step update_hot { UPDATE t SET note = 1 WHERE key = 2; }
step delete { DELETE FROM t WHERE key = 3; }
step commit { COMMIT; }
step rollback { ROLLBACK; }

session slow
step slow_insert { INSERT INTO t VALUES (-2), (-1); }

session reader
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE found; }
step check { TABLE found; }
step check_flood { SELECT count(*) FROM t WHERE key > 1000 AND bloom_index_might_contain('t_key', key); }
step copy { SELECT bool_and((SELECT bloom_index_snapshot('t_key')) @> key) AS has_all FROM t; }
step end { COMMIT; }
step serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT bloom_index_might_contain('t_key', 9) AS maybe; }
step insert_10 { INSERT INTO t VALUES (10); }

session rival
step insert_9_unless_10 { BEGIN ISOLATION LEVEL SERIALIZABLE;
                          INSERT INTO t SELECT 9 WHERE NOT bloom_index_might_contain('t_key', 10); COMMIT; }

# An insert before the seal is read from the table.
permutation stop_count vacuum insert stage go_count after_vacuum stage insert_again check

# When the second scan has passed every page, a writer and a reader know only the old layer.  It has one of the writer's keys already.
permutation second_gate check stop_fourth_visit vacuum stage insert_stale insert_again check copy go_on after_vacuum stage

# A row is in the table before the seal, and in the index only during the rebuild, or after it.
permutation stop_insert slow_insert stop_rebuild vacuum go_insert go_rebuild after_vacuum stage
permutation stop_insert slow_insert vacuum stage go_insert check

# Its session knows a layer whose pages have gone to another.
permutation stop_insert slow_insert vacuum change_rate vacuum go_insert check

# Rows change on pages that the rebuild has yet to read.
permutation snapshot stop_rebuild vacuum update update_hot delete go_rebuild after_vacuum stage check end check

# The changes are not committed when it reads them.
permutation begin insert update update_hot delete vacuum stage check commit check
permutation begin insert update update_hot delete vacuum stage rollback check

# Stale keys come back when the count has passed their pages.  They do not fit the new layer, so a third scan fills a larger.
permutation begin flood rollback second_gate stop_rebuild stop_fifth_visit vacuum flood go_rebuild stage go_on after_flood stage check_flood

# A rebuild is cancelled after its seal.  Its session goes on, and the next VACUUM ends the rebuild.
permutation stop_rebuild vacuum insert cancel(vacuum) go_rebuild after_vacuum stage insert_again vacuum stage check

# A probe from before a rebuild conflicts with an insert after it.
permutation serializable vacuum stage insert_9_unless_10 insert_10 end
