# Sessions remember a map's runs, their directories and the end of its list.  Others then
# merge those runs away, use their pages again, or give the index a new file.

setup
{
    CREATE FUNCTION gate(key integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM pg_advisory_lock_shared(1), pg_advisory_unlock_shared(1) WHERE key = -1;
        RETURN key;
    END $$;
    CREATE TABLE t (key integer, tags integer[], filler char(500) DEFAULT '') WITH (fillfactor = 10, autovacuum_enabled = off);
    ALTER TABLE t ALTER tags SET STORAGE EXTERNAL;
    INSERT INTO t SELECT generate_series(1, 5);
    CREATE INDEX t_keys ON t USING bloommap (gate(key), tags);

    CREATE FUNCTION is_found(sought integer) RETURNS boolean STABLE LANGUAGE sql SET enable_seqscan = off
    AS 'SELECT count(*) > 0 FROM t WHERE gate(key) = sought';
    CREATE VIEW found AS
    SELECT string_agg(key::text, ' ' ORDER BY key) FILTER (WHERE is_found(key) AND key < 100) AS found,
           count(*) FILTER (WHERE NOT is_found(key)) AS missed FROM t;

    -- Inserts until runs have been merged and free pages used again.
    CREATE PROCEDURE flood() LANGUAGE plpgsql AS $$
    DECLARE
        before record;
        after record := bloom_map_info('t_keys');
        has_merged boolean := false;
    BEGIN
        FOR key IN 100..1000 LOOP
            INSERT INTO t VALUES (key, ARRAY(SELECT generate_series(1, 5000)));
            before := after;
            after := bloom_map_info('t_keys');
            IF has_merged AND after.free_bytes < before.free_bytes THEN
                RETURN;
            END IF;
            has_merged := has_merged OR after.runs < before.runs;
        END LOOP;
        RAISE EXCEPTION 'no page was used again';
    END $$;
}

teardown { DROP VIEW found; DROP TABLE t; DROP ROUTINE gate, is_found, flood; }

session other
step begin { BEGIN; }
step flood { CALL flood(); }
step rollback { ROLLBACK; }
step vacuum { VACUUM t; }
step reindex { REINDEX INDEX t_keys; }
step truncate { TRUNCATE t; }
step other_insert { INSERT INTO t VALUES (8); }
step stop { SELECT FROM pg_advisory_lock(1); }
step go { SELECT FROM pg_advisory_unlock(1); }

session writer
step insert { INSERT INTO t VALUES (6); }
step insert_again { INSERT INTO t VALUES (7); }
step slow_insert { INSERT INTO t VALUES (-2), (-1), (-3); }

session reader
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE found; }
step declare { DECLARE keys CURSOR FOR SELECT key, is_found(key) FROM generate_series(1, 6) key; FETCH 2 keys; }
step fetch { FETCH ALL keys; }
step check { TABLE found; }
step end { COMMIT; }

# The reader's row moves from the list to a run, and that into another.
permutation insert snapshot declare flood fetch check end check

# The list's ring goes round under a writer: between its statements, and in the middle of one.
permutation insert flood insert_again check
permutation stop slow_insert flood go check

# Merges are no part of the transaction that did them.
permutation insert check begin flood insert_again rollback check vacuum check

# The pages that the writer and the reader know are another file's, and then their own again.
permutation insert flood check reindex insert_again check
permutation insert flood check truncate insert_again check
permutation insert check begin reindex other_insert rollback insert_again other_insert check
