-- Eight shards of 250,000 orders behind postgres_fdw, each on a connection of its own to this
-- server.  A look-up asks only the shards whose filter matches, beside asking all at once.
SET client_min_messages = warning;
CREATE TEMP TABLE shards AS
SELECT shard, bench.table_of('shard_' || shard, format(
    'SELECT %s AS shard, %s AS id FROM generate_series(%1$s, 2000000, 8) i', shard, bench.key('bigint', 'i'))) AS name
FROM generate_series(1, 8) shard;
VACUUM;

CREATE EXTENSION postgres_fdw;
CREATE TABLE orders (shard integer, id bigint) PARTITION BY LIST (shard);
SELECT format('CREATE SERVER %I FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host %L, dbname %L,
                   extensions ''bloomfilter'', async_capable ''true'', fetch_size ''10000'')',
              name, current_setting('unix_socket_directories'), current_database()),
       format('CREATE USER MAPPING FOR CURRENT_USER SERVER %I', name),
       format('CREATE FOREIGN TABLE orders_%s PARTITION OF orders FOR VALUES IN (%1$s) SERVER %I OPTIONS (table_name %2$L)',
              shard, name)
FROM shards \gexec

SELECT string_agg(format('SELECT %s AS shard, bloom_agg(id, 0.01, 2000000) AS f FROM orders_%1$s', shard), ' UNION ALL ') AS fresh
FROM shards \gset
CREATE TABLE shard_filters AS :fresh;
ANALYZE orders, shard_filters;

SELECT bench.versus('build on each shard, beside fetching the keys',
    format('SELECT md5(bloom_union_agg(f)::bytea) FROM (%s) s', :'fresh'),
    'SELECT md5(bloom_agg(id, 0.01, 2000000)::bytea) FROM orders');

CREATE FUNCTION pg_temp.look_up(label text) RETURNS SETOF text
BEGIN ATOMIC
    SELECT bench.versus(format('%s id, %s', which, label),
        format('SELECT count(*) FROM shard_filters s,
                LATERAL (SELECT * FROM orders WHERE shard = s.shard AND id = %s OFFSET 0) found WHERE s.f @> %1$s', id),
        format('SELECT count(*) FROM orders WHERE id = %s', id))
    FROM (VALUES ('a present', 1000000 * 2654435761 % 1000000000039), ('an absent', -1)) v (which, id);
END;

SELECT pg_temp.look_up('no index on the shards');
SELECT format('CREATE INDEX %1$s_btree ON %1$s (id)', name) FROM shards \gexec
SELECT pg_temp.look_up('a btree on each shard');

SELECT format('DROP INDEX %s_btree', name) FROM shards \gexec
DROP TABLE orders, shard_filters;
DROP EXTENSION postgres_fdw CASCADE;
