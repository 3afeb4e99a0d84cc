# Of two SERIALIZABLE transactions that each see no row and insert what the other looked
# for, one fails.  Those with different keys do not disturb each other.

setup
{
    CREATE FUNCTION gate(key integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM pg_advisory_lock_shared(1), pg_advisory_unlock_shared(1) WHERE key = 1;
        RETURN key;
    END $$;
    CREATE TABLE t (key integer, tags integer[], filler char(500) DEFAULT '') WITH (fillfactor = 10, autovacuum_enabled = off);
    CREATE INDEX t_keys ON t USING bloommap (gate(key), tags);
    INSERT INTO t VALUES (100, ARRAY(SELECT generate_series(101, 1000)));

    -- The entries of the key 3 name pages that VACUUM will cut off, and are too few for a rebuild.
    DO $$ BEGIN
        INSERT INTO t SELECT 3 FROM generate_series(1, 20);
        RAISE EXCEPTION 'these entries are stale';
    EXCEPTION WHEN raise_exception THEN END $$;
}

teardown { DROP TABLE t; DROP FUNCTION gate; }

session a
setup { SET enable_seqscan = off; BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_key { SELECT count(*) FROM t WHERE gate(key) = 2; }
step a_stale_key { SELECT count(*) FROM t WHERE gate(key) = 3; }
step a_any_key { SELECT count(*) FROM t WHERE gate(key) IN (5, 2, 7); }
step a_many_keys { SELECT count(*) FROM t WHERE gate(key) = ANY (2 || ARRAY(SELECT generate_series(1001, 2000))); }
step a_all_tags { SELECT count(*) FROM t WHERE tags @> ARRAY[21, 20]; }
step a_any_tag { SELECT count(*) FROM t WHERE tags && ARRAY[29, 21]; }
step a_key_and_tag { SELECT count(*) FROM t WHERE gate(key) = 2 AND tags @> ARRAY[20]; }
step a_all_pages { SELECT count(*) FROM t WHERE tags = ARRAY[]::integer[]; }
step a_other_keys { SELECT count(*) FROM t WHERE gate(key) IN (5, 7) OR tags && ARRAY[2, 29]; }
step a_insert { INSERT INTO t VALUES (1); }
step a_commit { COMMIT; }

session b
setup { SET enable_seqscan = off; BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_key { SELECT count(*) FROM t WHERE gate(key) = 1; }
step b_other_key { SELECT count(*) FROM t WHERE gate(key) = 4; }
step b_insert { INSERT INTO t VALUES (2, ARRAY[20, 21]); }
step b_insert_stale_key { INSERT INTO t VALUES (3); }
step b_insert_no_keys { INSERT INTO t VALUES (NULL, ARRAY[]::integer[]); }
step b_update { UPDATE t SET key = 2 WHERE gate(key) = 100; }
step b_commit { COMMIT; }

session other
step flood { INSERT INTO t SELECT n, ARRAY(SELECT generate_series(1001, 101000)) FROM generate_series(11, 15) n; }
step spoil { BEGIN; INSERT INTO t VALUES (99, ARRAY(SELECT generate_series(1001, 11000))); ROLLBACK; }
step vacuum { VACUUM t; }
step vacuum_in_place { VACUUM (TRUNCATE off) t; }
step sizes { SELECT pg_relation_size('t') / current_setting('block_size')::integer AS pages, entries FROM bloom_map_info('t_keys'); }
step stop { SELECT FROM pg_advisory_lock(1); }
step go { SELECT FROM pg_advisory_unlock(1); }

permutation a_key b_key a_insert b_insert a_commit b_commit
permutation a_any_key b_key a_insert b_insert a_commit b_commit
permutation a_many_keys b_key a_insert b_insert a_commit b_commit
permutation a_all_tags b_key a_insert b_insert a_commit b_commit
permutation a_any_tag b_key a_insert b_insert a_commit b_commit
permutation a_key_and_tag b_key a_insert b_insert a_commit b_commit
permutation a_all_pages b_key a_insert b_insert_no_keys a_commit b_commit
permutation a_key b_key a_insert b_update a_commit b_commit

# The scan comes after the insert, and then between its row and its entry.
permutation a_key a_insert b_key b_insert a_commit b_commit
permutation a_key stop a_insert b_key go b_insert a_commit b_commit

# The locks outlast merges and a rebuild.
permutation a_key b_key flood a_insert b_insert a_commit b_commit
permutation a_key b_key spoil vacuum_in_place sizes a_insert b_insert a_commit b_commit

# The scan's pages are gone, and the other's insert adds one of them again.
permutation vacuum sizes a_stale_key b_key a_insert b_insert_stale_key a_commit b_commit

# These commit.
permutation a_key b_other_key a_insert b_insert a_commit b_commit
permutation a_other_keys b_key a_insert b_insert a_commit b_commit
permutation a_other_keys b_key a_insert b_insert_no_keys a_commit b_commit
