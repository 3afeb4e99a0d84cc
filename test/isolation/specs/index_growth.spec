# Sessions that knew an index before it grew, or gained a partition, miss no row.

setup
{
    CREATE TABLE t (key integer) PARTITION BY RANGE (key);
    CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (MINVALUE) TO (1000000) WITH (autovacuum_enabled = off);
    CREATE TABLE t_high AS SELECT 1000000 AS key;
    CREATE INDEX t_key ON t USING bloomfilter (key) WITH (capacity = 5000);
    INSERT INTO t SELECT generate_series(1, 100);
}

teardown { DROP TABLE IF EXISTS t, t_high; }

session grower
step grow { INSERT INTO t SELECT generate_series(101, 30000); }
step layers { SELECT layers FROM bloom_index_info('t_key'); }
step attach { ALTER TABLE t ATTACH PARTITION t_high FOR VALUES FROM (1000000) TO (MAXVALUE); }

session reader
step read_committed { BEGIN; }
step repeatable_read { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step check { SELECT count(*) AS rows, count(*) FILTER (WHERE NOT bloom_index_might_contain('t_key', key)) AS missed FROM t; }
step insert { INSERT INTO t SELECT generate_series(-1000, -1); }
step probe_high { SELECT bloom_index_might_contain('t_key', 1000000) AS maybe; }
step commit { COMMIT; }

permutation read_committed check grow layers check commit
permutation repeatable_read check grow layers check insert check commit check
permutation read_committed check grow insert commit check
permutation read_committed probe_high attach probe_high commit
