-- A join through postgres_fdw in which 1% of 2 million remote rows match, with a
-- filter of the local keys sent along, and without.  The remote is this server.
SET client_min_messages = warning;
SELECT bench.table_of('remote_orders', format(
           'SELECT %s AS customer, md5(i::text) AS details FROM generate_series(1, 2000000) i', bench.key('bigint', 'i'))),
       bench.table_of('local_customers', format(
           'SELECT %s AS id FROM generate_series(100, 2000000, 100) i', bench.key('bigint', 'i'))) AS made \gset
SELECT current_setting('unix_socket_directories') AS socket \gset

BEGIN;
CREATE EXTENSION postgres_fdw;
CREATE SERVER shard FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host :'socket', dbname :'DBNAME', extensions 'bloomfilter', fetch_size '10000');
CREATE USER MAPPING FOR CURRENT_USER SERVER shard;
CREATE FOREIGN TABLE orders (customer bigint, details text) SERVER shard OPTIONS (table_name 'remote_orders');
ANALYZE orders;

\set plain 'SELECT count(details) FROM orders JOIN local_customers ON id = customer'
\set candidates '(SELECT bloom_agg(id) FROM local_customers) @> customer'
SELECT bench.line('rows fetched, times fewer', 2000000.0 / count(*), '>= 20', count(*) || ' of 2000000')
FROM orders WHERE :candidates;
SELECT bench.compare('join', :'plain' || ' WHERE ' || :'candidates', :'plain', '>= 5', 2000000);
ROLLBACK;
