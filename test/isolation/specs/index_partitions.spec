# A routed probe locks only its own partition, and misses no key when partitions and
# their indexes change around it.

setup
{
    CREATE TABLE p (key integer) PARTITION BY RANGE (key);
    CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (10);
    CREATE TABLE high PARTITION OF p FOR VALUES FROM (10) TO (20);
    CREATE INDEX ON p USING bloomfilter (key) WITH (capacity = 5000);
    INSERT INTO p VALUES (1), (11);
    CREATE TABLE extra AS SELECT 21 AS key;
}

teardown { DROP TABLE IF EXISTS p, high, extra; }

session prober
step begin_probes { BEGIN; }
step probe_low { SELECT bloom_index_might_contain_each('p', ARRAY[1, 2]) AS low; }
step probe_high { SELECT bloom_index_might_contain_each('p', ARRAY[11, 12]) AS high; }
step probe_extra { SELECT bloom_index_might_contain_each('p', ARRAY[21, 22]) AS extra; }
step list { SELECT index_name, estimated_keys FROM bloom_indexes ORDER BY index_name::text; }
step info { SELECT estimated_keys FROM bloom_index_info('p'); }
step end_probes { COMMIT; }

session changer
step begin { BEGIN; }
step refill_high { TRUNCATE high; INSERT INTO high VALUES (12); }
step lock_low { LOCK low NOWAIT; }
step reindex_high { REINDEX TABLE CONCURRENTLY high; }
step attach { ALTER TABLE p ATTACH PARTITION extra FOR VALUES FROM (20) TO (30); }
step add_default { CREATE TABLE rest PARTITION OF p DEFAULT; INSERT INTO p VALUES (22); }
step split_default { INSERT INTO extra TABLE rest; TRUNCATE rest; }
step detach { ALTER TABLE p DETACH PARTITION high; }
step detach_concurrently { ALTER TABLE p DETACH PARTITION high CONCURRENTLY; }
step drop_high { DROP TABLE high; }
step commit { COMMIT; }

# Another partition's lock is not in the way.  Its own is, whether it is cached or not.
permutation begin refill_high probe_low probe_high commit
permutation probe_high begin refill_high probe_low probe_high commit

# A partition that the transaction has not read yet may be rebuilt, or attached.
permutation probe_high begin_probes probe_low reindex_high probe_high end_probes
permutation begin_probes probe_extra attach probe_extra end_probes

# The key leaves the default partition while the probe waits for that.
permutation add_default begin split_default attach probe_extra commit
permutation add_default probe_extra begin split_default attach probe_extra commit

# A partition goes.  A transaction that began before that still finds its keys.
permutation probe_high begin detach probe_high commit
permutation probe_high begin drop_high probe_high commit
permutation begin_probes probe_low detach_concurrently probe_high end_probes drop_high probe_high

# The figures hold one partition at a time, and pass over one that is dropped.
permutation begin refill_high info lock_low commit
permutation detach begin drop_high list commit
