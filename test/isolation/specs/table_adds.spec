# Two transactions add overlapping keys to a filter table.  Each key is new to one of them at
# most, and none is lost.  The table starts as one row, and its rate leaves nothing to chance.

setup
{
    SELECT FROM bloom_table_create('seen', 'integer', 1e-9, 1);
    CREATE FUNCTION count_new(first integer, last integer) RETURNS bigint RETURN (
        SELECT count(*) FROM unnest(bloom_table_add_each('seen', ARRAY(SELECT generate_series(first, last)))) new WHERE new);
}

teardown { DROP FUNCTION count_new; DROP TABLE seen; }

session first
step make_row { SELECT bloom_table_add('seen', 0) AS new; }
step first_begin { BEGIN; }
step first_add { SELECT count_new(1, 10); }
step first_grow { SELECT count_new(1, 1000); }
step savepoint { SAVEPOINT added; }
step rollback_to { ROLLBACK TO added; }
step truncate { TRUNCATE seen; }
step first_commit { COMMIT; }
step first_abort { ROLLBACK; }

session second
step repeatable_read { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT bloom_table_might_contain('seen', 1) AS maybe; }
step serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT bloom_table_might_contain('seen', 1) AS maybe; }
step snapshot_only { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS begun; }
step second_add { SELECT count_new(6, 15); }
step second_grow { SELECT count_new(6, 1500); }
step add_known { SELECT bloom_table_add('seen', 0) AS new; }
step second_commit { COMMIT; }
step held { SELECT count(*), min(key), max(key) FROM generate_series(1, 2000) key WHERE bloom_table_might_contain('seen', key); }

# Both make the row, or both update it.
permutation first_begin first_add second_add first_commit held
permutation first_begin first_add second_add first_abort held
permutation make_row first_begin first_add second_add first_commit held
permutation make_row first_begin first_add second_add first_abort held
permutation make_row first_begin savepoint first_add second_add rollback_to held first_commit

# A probe, and an add of a key that is there, wait for no one.
permutation make_row first_begin first_add held add_known first_commit held

# Either splits the row.
permutation first_begin first_grow second_add first_commit held
permutation make_row first_begin first_grow second_add first_commit held
permutation make_row first_begin first_grow second_grow first_abort held
permutation make_row first_begin first_add second_grow first_commit held

permutation first_grow first_begin truncate second_add first_commit held

# An old snapshot sees neither the rows from before a TRUNCATE nor those after it.
permutation first_add snapshot_only truncate first_add held second_commit held

# An old snapshot cannot overwrite a newer row.  It goes on if the other adder aborts.
permutation repeatable_read first_add second_add second_commit held second_add
permutation make_row repeatable_read first_grow held second_add second_commit held
permutation make_row repeatable_read first_begin first_add second_add first_commit second_commit held
permutation make_row repeatable_read first_begin first_add second_add first_abort second_commit held
permutation serializable first_begin first_add second_add first_commit second_commit held
permutation make_row serializable first_grow second_add second_commit held
