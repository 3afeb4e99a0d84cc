# A row that another transaction has updated is checked again in its new version.  The join's
# filters were built for the old versions, and must not decide about the new one.

setup
{
    CREATE TABLE orders AS SELECT id, id AS customer, 0 AS total FROM generate_series(1, 2000) id;
    CREATE TABLE customers AS SELECT id, 1 AS bonus FROM generate_series(500, 2000, 500) id;
    ANALYZE orders, customers;

    CREATE FUNCTION probes(query text) RETURNS bigint LANGUAGE plpgsql AS $$
    DECLARE
        plan jsonb;
    BEGIN
        EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
        RETURN count(*) FROM jsonb_path_query(plan, 'strict $.**.Action ? (@ == "Probe")');
    END $$;
}

teardown { DROP TABLE orders, customers; DROP FUNCTION probes; }

session writer
setup { BEGIN; }
step keep_key { UPDATE orders SET total = 10 WHERE id = 1000; }
step lose_key { UPDATE orders SET customer = 7 WHERE id = 1000; }

# Both rows get a key that neither side had, so that no filter has it.
step move_both { UPDATE orders SET customer = -1 WHERE id = 1000; UPDATE customers SET id = -1 WHERE id = 1000; }
step commit { COMMIT; }

session joiner
setup
{
    LOAD 'bloomfilter';
    SET bloomfilter.enable_join_filters = on;
    SET bloomfilter.debug_force_filters = on;
    SET bloomfilter.enable_batch_scan = on;
    SET enable_mergejoin = off;
    SET enable_nestloop = off;
}
step by_rows { SET bloomfilter.enable_batch_scan = off; }
step plans
{
    SELECT probes('SELECT FROM orders JOIN customers c ON c.id = customer FOR UPDATE') AS locking,
           probes('UPDATE orders SET total = total + bonus FROM customers c WHERE c.id = customer') AS updating;
}
step lock { SELECT orders.* FROM orders JOIN customers c ON c.id = customer ORDER BY 1 FOR UPDATE; }
step update
{
    WITH changed AS (UPDATE orders SET total = total + bonus FROM customers c WHERE c.id = customer RETURNING orders.*)
    SELECT * FROM changed ORDER BY id;
}

permutation plans keep_key lock commit
permutation lose_key lock commit
permutation move_both lock commit
permutation keep_key update commit
permutation lose_key update commit
permutation by_rows plans move_both lock commit
permutation by_rows keep_key update commit
