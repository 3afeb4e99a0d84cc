# A batch scan decides its conditions for a whole page.  For a row that another transaction has
# updated, it must test them again.

setup
{
    CREATE TABLE orders AS SELECT id, id AS customer, 0 AS total FROM generate_series(1, 2000) id;
    CREATE TABLE wanted AS SELECT bloom_agg(id, 1e-9) AS f FROM generate_series(500, 2000, 500) id;
    ANALYZE orders, wanted;

    CREATE FUNCTION is_batched(query text) RETURNS boolean LANGUAGE plpgsql AS $$
    DECLARE
        plan text;
    BEGIN
        EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
        RETURN plan LIKE '%Bloom Scan%';
    END $$;
}

teardown { DROP TABLE orders, wanted; DROP FUNCTION is_batched; }

session writer
setup { BEGIN; }
step other_key { UPDATE orders SET customer = 500, total = 10 WHERE id = 1000; }
step lose_key { UPDATE orders SET customer = 7 WHERE id = 1000; }
step fail_condition { UPDATE orders SET total = -1 WHERE id = 1000; }
step commit { COMMIT; }

session scanner
step plans
{
    SELECT is_batched('SELECT FROM orders WHERE total >= 0 AND (SELECT f FROM wanted) @> customer FOR UPDATE') AS locking,
           is_batched('UPDATE orders SET total = total + 1 FROM wanted WHERE total >= 0 AND f @> customer') AS updating;
}
step lock { SELECT * FROM orders WHERE total >= 0 AND (SELECT f FROM wanted) @> customer FOR UPDATE; }
step update { UPDATE orders SET total = total + 1 FROM wanted WHERE total >= 0 AND f @> customer RETURNING orders.*; }

permutation plans other_key lock commit
permutation lose_key lock commit
permutation fail_condition lock commit
permutation other_key update commit
permutation lose_key update commit
permutation fail_condition update commit
