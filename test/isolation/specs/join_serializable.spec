# Write skew through rows that a filter struck out.  Each transaction counts the orders of one
# customer, and then gives another order to the other's.  One of them must fail.

setup
{
    CREATE TABLE orders (id int PRIMARY KEY, customer int);
    INSERT INTO orders SELECT id, id FROM generate_series(1, 2000) id;
    CREATE TABLE customers AS SELECT id FROM generate_series(500, 2000, 500) id;
    ANALYZE orders, customers;

    CREATE FUNCTION rows_removed(query text) RETURNS numeric LANGUAGE plpgsql AS $$
    DECLARE
        plan jsonb;
    BEGIN
        EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || query INTO plan;
        RETURN sum(n::numeric) FROM jsonb_path_query(plan, 'strict $.**."Rows Removed"') n;
    END $$;
}

teardown { DROP TABLE orders, customers; DROP FUNCTION rows_removed; }

session first
setup
{
    BEGIN ISOLATION LEVEL SERIALIZABLE;
    LOAD 'bloomfilter';
    SET bloomfilter.enable_join_filters = on;
    SET bloomfilter.debug_force_filters = on;
    SET enable_mergejoin = off;
    SET enable_nestloop = off;
}
step first_join { SELECT rows_removed('SELECT FROM orders JOIN customers c ON c.id = customer WHERE c.id < 600') > 1500 AS filtered; }
step first_scan { SELECT rows_removed('SELECT FROM orders WHERE (SELECT bloom_agg(500)) @> customer') > 1500 AS filtered; }
step first_write { UPDATE orders SET customer = 2000 WHERE id = 700; }
step first_commit { COMMIT; }

session second
setup
{
    BEGIN ISOLATION LEVEL SERIALIZABLE;
    LOAD 'bloomfilter';
    SET bloomfilter.enable_join_filters = on;
    SET bloomfilter.debug_force_filters = on;
    SET enable_mergejoin = off;
    SET enable_nestloop = off;
}
step second_join { SELECT rows_removed('SELECT FROM orders JOIN customers c ON c.id = customer WHERE c.id > 1900') > 1500 AS filtered; }
step second_scan { SELECT rows_removed('SELECT FROM orders WHERE (SELECT bloom_agg(2000)) @> customer') > 1500 AS filtered; }
step second_write { UPDATE orders SET customer = 500 WHERE id = 1700; }
step second_commit { COMMIT; }

permutation first_join second_join first_write second_write first_commit second_commit
permutation first_scan second_scan first_write second_write first_commit second_commit

# Here a scan comes upon the other's change, in a row that it then strikes out.
permutation first_write second_write first_join second_join first_commit second_commit
permutation first_write second_write first_scan second_scan first_commit second_commit
