# Of two SERIALIZABLE transactions that each see a key absent and insert it, one
# fails.  Those with different keys do not disturb each other.

setup
{
    CREATE TABLE t (key integer) WITH (autovacuum_enabled = off);
    CREATE INDEX t_key ON t USING bloomfilter (key) WITH (capacity = 5000);
}

teardown { DROP TABLE t; }

session a
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_probe { SELECT bloom_index_might_contain('t_key', 1) AS maybe; }
step a_copy { SELECT bloom_index_snapshot('t_key') @> 1 AS maybe; }
step a_insert { INSERT INTO t VALUES (1); }
step a_commit { COMMIT; }

session b
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_probe { SELECT bloom_index_contains('t_key', 1) AS found; }
step b_query { SELECT count(*) FROM t WHERE key = 1; }
step b_insert { INSERT INTO t VALUES (1); }
step b_probe_other { SELECT bloom_index_contains('t_key', 2) AS found; }
step b_insert_other { INSERT INTO t VALUES (2); }
step b_commit { COMMIT; }

session other
step grow { INSERT INTO t SELECT generate_series(100, 10000); }

permutation a_probe b_probe a_insert b_insert a_commit b_commit
permutation a_probe b_query a_insert b_insert a_commit b_commit
permutation a_copy b_probe a_insert b_insert a_commit b_commit
permutation a_probe a_insert b_probe b_insert a_commit b_commit
permutation a_probe b_probe grow a_insert b_insert a_commit b_commit
permutation a_probe b_probe_other a_insert b_insert_other a_commit b_commit
