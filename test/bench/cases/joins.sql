-- Unchanged joins with join filters on, beside the same with them off.
\ir ../joins.sql
SELECT bench.table_of('customers', $$
           SELECT i AS id, (i * 7919::bigint % 100)::int AS region, 'customer ' || i AS name FROM generate_series(1, 2000000) i$$) AS a,
       bench.table_of('products', $$
           SELECT i AS id, (i * 7919::bigint % 100)::int AS line, 'product ' || i AS name FROM generate_series(1, 200000) i$$) AS b,
       bench.table_of('sales', $$
           SELECT i::bigint AS id, abs(hashint4(i) % 2000000) + 1 AS customer, abs(hashint4(-i) % 200000) + 1 AS product,
                  i % 1000 AS amount
           FROM generate_series(1, 10000000) i$$) AS c,
       bench.keys('text', 5000000) AS users, bench.batch(5000000, 1250000, 1) AS mostly_new,
       bench.batch(5000000, 1250000, 10) AS all_present,
       bench.keys('bigint', 2000000) AS numbers,
       bench.table_of('same_numbers', 'TABLE ' || bench.keys('bigint', 2000000)) AS d \gset
CREATE UNIQUE INDEX IF NOT EXISTS customers_id ON customers (id);
CREATE UNIQUE INDEX IF NOT EXISTS products_id ON products (id);
VACUUM;

\set by_customer 'SELECT sum(amount) FROM sales JOIN customers c ON c.id = customer'
\set by_product 'SELECT sum(amount) FROM sales JOIN products p ON p.id = product'
SELECT bench.filtered(label, query, target) FROM (VALUES
    ('1% of a dimension', :'by_customer' || ' WHERE region = 1', '>= 2.5'),
    ('10% of a dimension', :'by_customer' || ' WHERE region < 10', '>= 2.5'),
    ('10% of two dimensions', :'by_customer' || ' JOIN products p ON p.id = product WHERE region < 10 AND line < 10', '>= 2.5'),
    ('50% of a dimension', :'by_customer' || ' WHERE region < 50', NULL),
    ('NOT EXISTS, one in ten present',
     format('SELECT count(*) FROM %s b WHERE NOT EXISTS (SELECT FROM %s u WHERE u.key = b.key)', :'mostly_new', :'users'),
     CASE WHEN current_setting('server_version_num')::int < 160000 THEN '>= 3' ELSE '>= 2' END),
    ('NOT EXISTS, all present',
     format('SELECT count(*) FROM %s b WHERE NOT EXISTS (SELECT FROM %s u WHERE u.key = b.key)', :'all_present', :'users'), NULL),
    ('EXISTS, one in ten present',
     format('SELECT count(*) FROM %s b WHERE EXISTS (SELECT FROM %s u WHERE u.key = b.key)', :'mostly_new', :'users'), NULL),
    ('LEFT JOIN, one in ten present',
     format('SELECT count(u.key) FROM %s b LEFT JOIN %s u USING (key)', :'mostly_new', :'users'), NULL),
    -- The planner cannot tell that a condition with a sum passes every row, so those joins get a filter too.
    ('every row matches, small dimension', :'by_product', '>= 0.95'),
    ('every row matches, large dimension', :'by_customer' || ' WHERE region + 0 < 100', '>= 0.95'),
    ('every row matches, equal sizes', format('SELECT count(*) FROM %s JOIN same_numbers b USING (key) WHERE b.key + 0 > 0', :'numbers'), '>= 0.95')
) v (label, query, target);
