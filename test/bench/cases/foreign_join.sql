-- A join through postgres_fdw with 2 million remote rows, with a filter of the local keys sent
-- along, beside the plain join and beside sending the keys as an array.  The remote is this server.
SET client_min_messages = warning;
SELECT format('SELECT %s AS customer, md5(i::text) AS details FROM generate_series(1, 2000000) i',
              bench.key('bigint', 'i')) AS rows \gset
SELECT bench.table_of('remote_orders', :'rows') || bench.table_of('remote_indexed', :'rows') AS made \gset
CREATE INDEX IF NOT EXISTS remote_indexed_btree ON remote_indexed (customer);
-- Up to 20,000 of the local keys match a remote row.
CREATE TEMP TABLE locals AS
SELECT n, bench.table_of('local_customers_' || n, format(
    'SELECT %s AS id FROM generate_series(100, %s * 100, 100) i', bench.key('bigint', 'i'), n)) AS customers
FROM unnest('{200,20000,1000000}'::integer[]) n;
VACUUM;
SELECT current_setting('unix_socket_directories') AS socket \gset

BEGIN;
CREATE EXTENSION postgres_fdw;
CREATE SERVER shard FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host :'socket', dbname :'DBNAME', extensions 'bloomfilter', fetch_size '10000');
CREATE USER MAPPING FOR CURRENT_USER SERVER shard;
CREATE FOREIGN TABLE orders (customer bigint, details text) SERVER shard OPTIONS (table_name 'remote_orders');
CREATE FOREIGN TABLE orders_btree (customer bigint, details text) SERVER shard OPTIONS (table_name 'remote_indexed');
ANALYZE orders, orders_btree;

SELECT bench.versus(format('%s local keys, %s', n, orders),
    query || format(' WHERE (SELECT bloom_agg(id) FROM %s) @> customer', customers),
    query,
    query || format(' WHERE customer = ANY (ARRAY(TABLE %s))', customers))
FROM locals, unnest('{orders,orders_btree}'::text[]) orders,
    format('SELECT count(details) FROM %s JOIN %s ON id = customer', orders, customers) query
WHERE n < 1000000 OR orders = 'orders';
ROLLBACK;
