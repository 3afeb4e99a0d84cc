# A row that another transaction has updated is tested again in its new version.  No gate may
# drop it then, and Bloom Keys must hand on that version and not the one which it has kept.

setup
{
    CREATE TABLE orders (id integer, customer integer, total integer) PARTITION BY RANGE (id);
    CREATE TABLE orders_old PARTITION OF orders FOR VALUES FROM (0) TO (1000);
    CREATE TABLE orders_new PARTITION OF orders DEFAULT;
    INSERT INTO orders SELECT id, id, 0 FROM generate_series(1, 2000) id;
    CREATE INDEX ON orders USING bloomfilter (customer) WITH (error_rate = 1e-6);
    CREATE TABLE wanted (customer, bonus) AS VALUES (5, 1), (-5, 2);
    ANALYZE orders, wanted;

    CREATE FUNCTION closes(query text) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
        plan jsonb;
    BEGIN
        EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || query INTO plan;
        RETURN jsonb_path_query_array(plan, 'strict $.** ? (@.Closed > 0).Asks[*]');
    END $$;
}

teardown { DROP TABLE orders, wanted; DROP FUNCTION closes; }

session writer
setup { BEGIN; }
step other_key { UPDATE orders SET customer = -5, total = 10 WHERE id = 5; }
step lose_key { UPDATE orders SET customer = -7 WHERE id = 5; }
step raise_total { UPDATE orders SET total = 10 WHERE id = 5; }
step raise_bonus { UPDATE wanted SET bonus = 10 WHERE customer = 5; }
step want_another { UPDATE wanted SET customer = 1500, bonus = 10 WHERE customer = 5; }
step commit { COMMIT; }

session reader
step plans
{
    SELECT closes(query) FROM unnest(ARRAY[
        'SELECT FROM orders WHERE customer IN (5, -5) FOR UPDATE',
        'SELECT FROM orders JOIN wanted USING (customer) FOR UPDATE',
        'UPDATE orders o SET total = total FROM wanted w WHERE o.customer = w.customer']) query;
}
step lock { SELECT * FROM orders WHERE customer IN (5, -5) FOR UPDATE; }
step update { UPDATE orders SET total = total + 1 WHERE customer IN (5, -5) RETURNING *; }
step lock_join { SELECT * FROM orders JOIN wanted USING (customer) FOR UPDATE; }
step update_join { UPDATE orders o SET total = total + bonus FROM wanted w WHERE o.customer = w.customer RETURNING o.*; }
step update_small { UPDATE wanted w SET bonus = bonus + id FROM orders o WHERE o.customer = w.customer RETURNING w.*; }
step lock_by_subquery { SELECT *, (SELECT id FROM orders o WHERE o.customer = w.customer) FROM wanted w FOR UPDATE; }

permutation plans other_key lock commit
permutation lose_key lock commit
permutation other_key update commit
permutation raise_total update_join commit
permutation lose_key update_join commit
permutation raise_bonus lock_join commit
permutation want_another lock_join commit
permutation raise_bonus update_small commit
permutation want_another update_small commit
permutation want_another lock_by_subquery commit
