# A probe by the table's name misses no key in any phase of a concurrent build or drop.

setup
{
    CREATE TABLE t (key integer) WITH (autovacuum_enabled = off);
    CREATE INDEX t_key ON t USING bloomfilter (key) WITH (capacity = 5000);
    INSERT INTO t VALUES (1);
    CREATE VIEW answers AS
    SELECT bloom_index_might_contain_each('t', ARRAY[1, 2, 3, 4]) AS maybe, bloom_index_contains('t', 3) AS found,
           ARRAY(SELECT concat_ws(' ', indexrelid::regclass, CASE WHEN indisvalid THEN 'valid' END)
                 FROM pg_index WHERE indrelid = 't'::regclass ORDER BY indexrelid) AS indexes;
}

teardown { DROP TABLE t CASCADE; }

session builder
step reindex { REINDEX INDEX CONCURRENTLY t_key; }
step build { CREATE INDEX CONCURRENTLY t_new ON t USING bloomfilter (key) WITH (capacity = 5000); }
step drop { DROP INDEX CONCURRENTLY t_key; }

# Each of these transactions holds the builder in one phase.
session first
step write_2 { BEGIN; INSERT INTO t VALUES (2); }
step commit_2 { COMMIT; }

session second
step write_3 { BEGIN; INSERT INTO t VALUES (3); }
step commit_3 { COMMIT; }

session prober
setup { PREPARE probe AS TABLE answers; }
step begin { BEGIN; }
step probe { EXECUTE probe; }
step commit { COMMIT; }
teardown { DEALLOCATE probe; }

# Before the new index is built, and before it is validated.
permutation probe write_2 reindex probe write_3 commit_2 probe commit_3 probe

# The two are swapped while a transaction that has probed the old one is open.
permutation begin probe reindex write_3 commit_3 probe commit probe

# The only index is being built, or one of two is being dropped.
permutation drop write_2 build probe commit_2 probe
permutation build begin probe drop write_3 commit_3 probe commit probe
