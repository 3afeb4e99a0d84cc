# A build takes only the newest key of a HOT chain.  A snapshot that sees an older
# one must not be answered from the index.

setup
{
    CREATE TABLE t (key integer) WITH (autovacuum_enabled = off);
    INSERT INTO t VALUES (1);
}

teardown { DROP TABLE t; }

session reader
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS begun; }
step probe { SELECT bloom_index_might_contain('t_key', 1) AS maybe, bloom_index_contains('t_key', 1) AS found; }
step query { SELECT key FROM t WHERE key = 1; }
step copy { SELECT bloom_index_snapshot('t_key') @> 1; }
step end { ROLLBACK; }

session writer
step update { UPDATE t SET key = 2; }
step build { CREATE INDEX t_key ON t USING bloomfilter (key); }
step reindex { REINDEX INDEX t_key; }

permutation snapshot update build probe query copy end
permutation snapshot update build reindex probe query end
