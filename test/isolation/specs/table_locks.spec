# Batches lock the rows of a filter table in one order, so two with their keys in opposite
# orders do not deadlock, though a third transaction holds a row in the middle, that of 1501.

setup { SELECT FROM bloom_table_create('seen', 'integer', 1e-9, 2000); }
teardown { DROP TABLE seen; }

session holder
step fill { SELECT FROM bloom_table_add_each('seen', ARRAY(SELECT generate_series(-1900, -1))); }
step hold { BEGIN; SELECT bloom_table_add('seen', 1501) AS new; }
step release { COMMIT; }

session rising
step rise { SELECT count(*) FROM unnest(bloom_table_add_each('seen', ARRAY(SELECT generate_series(1, 3000)))) new WHERE new; }
step rising_probe { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT bloom_table_might_contain('seen', 1) AS maybe; }
step rising_add { SELECT bloom_table_add('seen', 2) AS new; }
step rising_commit { COMMIT; }

session falling
step fall { SELECT count(*) FROM unnest(bloom_table_add_each('seen', ARRAY(SELECT generate_series(3500, 1, -1)))) new WHERE new; }
step falling_probe { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT bloom_table_might_contain('seen', 2) AS maybe; }
step falling_add { SELECT bloom_table_add('seen', 1) AS new; }
step falling_commit { COMMIT; }

permutation hold rise fall(rise) release
permutation fill hold rise fall(rise) release

# In SERIALIZABLE, a probe is a read: each of these adds the key that the other found absent.
permutation rising_probe falling_probe rising_add falling_add rising_commit falling_commit
permutation fill rising_probe falling_probe rising_add falling_add rising_commit falling_commit
