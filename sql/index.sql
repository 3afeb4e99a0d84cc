-- A bloomfilter index, and the functions that ask it.
\pset null NULL
CREATE TABLE users (id integer, name text) WITH (autovacuum_enabled = off);
INSERT INTO users VALUES (1, 'Ann'), (2, 'Bob'), (3, NULL);
CREATE INDEX users_name ON users USING bloomfilter (name);

-- It has the keys of the build, and those of every later write.
INSERT INTO users VALUES (4, 'Cy');
UPDATE users SET name = 'Di' WHERE id = 1;
DELETE FROM users WHERE id = 2;

-- A key that has gone is still a maybe, and only bloom_index_contains is exact.
SELECT key, bloom_index_might_contain('users_name', key), bloom_index_contains('users_name', key)
FROM unnest('{Ann,Bob,Cy,Di,Ed,NULL}'::text[]) key;

-- The answers for an array have its shape.
SELECT keys, bloom_index_might_contain_each('users_name', keys)
FROM (VALUES ('{Cy,Ed}'::text[]), ('{{Cy,NULL},{Ed,Di}}'), ('{}'), (NULL)) v (keys);

-- A table's name stands for its index.
SELECT bloom_index_might_contain('users', 'Cy') AS cy, bloom_index_might_contain('users', 'Ed') AS ed;

-- A snapshot is an ordinary filter, which later writes do not change.
SELECT bloom_index_snapshot('users') AS snapshot \gset
INSERT INTO users VALUES (5, 'Ed');
SELECT bloom_might_contain_each(:'snapshot', ARRAY['Cy', 'Ed']) AS before,
       bloom_might_contain_each(bloom_index_snapshot('users'), ARRAY['Cy', 'Ed']) AS after;

-- The figures, with the default options
SELECT kind, key_type, capacity, estimated_keys, target_error_rate, layers FROM bloom_index_info('users');
SELECT index_name, table_name, estimated_keys, needs_reindex FROM bloom_indexes;
SELECT index_name, estimated_keys, needs_reindex FROM bloom_index_upkeep('users_name');

-- TRUNCATE empties it.
TRUNCATE users;
SELECT bloom_index_might_contain('users', 'Cy');
DROP INDEX users_name;

-- Past its capacity it grows, and keeps its keys and its rate.  VACUUM makes one layer of it again.
CREATE INDEX users_id ON users USING bloomfilter (id) WITH (capacity = 5000, error_rate = 0.001);
INSERT INTO users SELECT generate_series(1, 12000);
SELECT layers, error_rate <= 0.001 AS keeps_rate FROM bloom_index_info('users');
SELECT count(*) FROM users WHERE bloom_index_might_contain('users', id);
VACUUM users;
SELECT layers, error_rate <= 0.001 AS keeps_rate FROM bloom_index_info('users');
DROP TABLE users;

-- Several columns or expressions are one key, and a partial index has only the rows of its predicate.
CREATE TABLE accounts (tenant, name, active) AS VALUES (1, 'Ann', true), (2, 'Bob', true), (1, 'Cy', false);
CREATE INDEX ON accounts USING bloomfilter (tenant, lower(name)) WHERE active;
SELECT tenant, name, bloom_index_might_contain('accounts', (tenant, name))
FROM (VALUES (1, 'ann'), (1, 'Ann'), (1, 'bob'), (1, 'cy')) v (tenant, name);
DROP TABLE accounts;

-- The index of a partitioned table answers for all of its partitions.
CREATE TABLE events (day integer, id bigint) PARTITION BY LIST (day);
CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1);
CREATE TABLE events_2 PARTITION OF events FOR VALUES IN (2);
CREATE INDEX ON events USING bloomfilter (id);
INSERT INTO events VALUES (1, 10), (2, 20);
SELECT tab, bloom_index_might_contain_each(tab, ARRAY[10, 20, 30])
FROM unnest('{events,events_1,events_2}'::regclass[]) tab;
DROP TABLE events;
