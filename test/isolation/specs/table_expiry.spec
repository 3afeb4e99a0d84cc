# Adders of one key on either side of the moment when older keys expire.  A period is 100 seconds.

setup
{
    SET bloomfilter.debug_clock = 1000;
    SELECT FROM bloom_table_add(bloom_table_create('seen', 'text', 1e-9, 1, '200 s'), 'old');
}

teardown { DROP TABLE seen; }

session early
setup { SET bloomfilter.debug_clock = 1299; BEGIN; }
step early_add { SELECT bloom_table_add_each('seen', ARRAY['old', 'key']) AS new; }
step early_commit { COMMIT; }
step early_abort { ROLLBACK; }

session late
setup { SET bloomfilter.debug_clock = 1300; }
step late_begin { BEGIN; }
step repeatable_read { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step late_add { SELECT bloom_table_add_each('seen', ARRAY['old', 'key']) AS new; }
step late_commit { COMMIT; }
step held { SET bloomfilter.debug_clock = 1599; SELECT bloom_table_might_contain_each('seen', ARRAY['old', 'key']) AS maybe; }

permutation early_add late_add early_commit held
permutation early_add late_add early_abort held
permutation late_begin late_add early_add late_commit early_commit held
permutation repeatable_read early_add late_add early_commit late_commit held
