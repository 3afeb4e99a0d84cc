-- Run by a released version: values of every kind, and indexes that have grown.
CREATE EXTENSION citext;
CREATE TABLE probes AS
SELECT id, 'name' || id AS name, ('Üser' || id)::citext AS email, md5(id::text)::uuid AS token, ('role' || id)::name AS role,
       id / 7.0 AS number, date '2024-01-01' + id AS day
FROM generate_series(1, 20000) id;
CREATE VIEW present AS SELECT * FROM probes WHERE id <= 12000;

CREATE TABLE kinds AS SELECT kind, can_add, true AS is_native FROM bloom_plan(0.01, 1);
INSERT INTO kinds SELECT unnest('{parquet,guava,spark,redis}'::text[]), true, false;

CREATE TABLE scalars AS
SELECT kind, capacity, built.* FROM kinds, unnest('{NULL,10000}'::int[]) capacity, LATERAL (
    SELECT bloom_agg(id, 0.01, capacity, kind) AS ids, bloom_agg(name, 0.01, capacity, kind) AS names,
           bloom_agg(role::text, 0.001, capacity, kind) AS roles FROM present) built;
CREATE TABLE others AS
SELECT kind, built.* FROM kinds, LATERAL (
    SELECT bloom_agg(email, 0.01, 100, kind) AS emails, bloom_agg(role, 0.01, NULL, kind) AS roles,
           bloom_agg(ROW(token, number, day), 0.01, NULL, kind) AS rows,
           bloom_agg(id, 1e-4, NULL, kind) FILTER (WHERE id < 50) AS small
    FROM present) built
WHERE is_native;
CREATE TABLE grown AS
SELECT kind, bloom_add_all(bloom_create(0.01, 100, kind), ARRAY(SELECT id FROM present)) AS ids
FROM kinds WHERE can_add AND (is_native OR kind = 'redis');

CREATE TABLE users (LIKE probes) WITH (autovacuum_enabled = off);
INSERT INTO users SELECT * FROM present WHERE id <= 500;
CREATE INDEX by_name ON users USING bloomfilter (upper(name)) WITH (capacity = 500);
CREATE INDEX by_pair ON users USING bloomfilter (id, email) WITH (capacity = 500, error_rate = 0.001);
CREATE INDEX by_role ON users USING bloomfilter (role) WITH (capacity = 500) WHERE id > 0;
INSERT INTO users SELECT * FROM present WHERE id > 500;

CREATE TABLE events (LIKE probes) PARTITION BY HASH (id);
SELECT format('CREATE TABLE events%s PARTITION OF events FOR VALUES WITH (MODULUS 2, REMAINDER %1$s)', i)
FROM generate_series(0, 1) i \gexec
CREATE INDEX by_token ON events USING bloomfilter (token) WITH (capacity = 100, error_rate = 1e-5);
INSERT INTO events TABLE present;

-- As views, the questions also show that objects which use the extension survive its update.
CREATE VIEW probed AS
SELECT 'scalars ' || kind || coalesce(capacity, 0) AS filter, id,
       ARRAY[ids @> id, names @> name, roles @> role] AS answers FROM scalars, probes
UNION ALL SELECT 'others ' || kind, id,
       ARRAY[emails @> email, roles @> role, rows @> ROW(token, number, day), small @> id % 49 + 1] FROM others, probes
UNION ALL SELECT 'grown ' || kind, id, ARRAY[ids @> id] FROM grown, probes
UNION ALL SELECT 'old and new names ' || kind, id,
       ARRAY[united @> role] FROM probes,
       (SELECT kind, roles | (SELECT bloom_agg(role, 0.01, NULL, kind) FROM present) AS united FROM others OFFSET 0) u
UNION ALL SELECT 'united', id, ARRAY[(SELECT bloom_union_agg(ids) FROM scalars WHERE kind = 'static') @> id] FROM probes
UNION ALL SELECT 'indexes', id,
       ARRAY[bloom_index_might_contain('by_name', upper(name)), bloom_index_might_contain('by_pair', ROW(id, email)),
             bloom_index_might_contain('by_role', role), bloom_index_might_contain('by_token', token),
             (SELECT bloom_index_snapshot('by_name')) @> upper(name)] FROM probes
UNION ALL SELECT 'exact', id,
       ARRAY[bloom_index_contains('by_token', token), EXISTS (SELECT FROM events WHERE token = p.token OFFSET 0)]
FROM probes p WHERE id % 400 = 0;

CREATE VIEW answers AS
SELECT filter, md5(string_agg(answers::text, '' ORDER BY id)) AS digest FROM probed GROUP BY filter
UNION ALL SELECT 'bytes', md5(string_agg(concat(s, bloom_info(ids)), '' ORDER BY kind, capacity)) FROM scalars s
UNION ALL SELECT 'more bytes', md5(string_agg(o::text, '' ORDER BY kind)) FROM others o
UNION ALL SELECT 'exports', md5(string_agg(bloom_export(ids), '' ORDER BY kind, capacity))
FROM scalars WHERE kind IN ('parquet', 'guava', 'spark')
UNION ALL SELECT 'shapes', md5(string_agg(concat_ws(' ', index_name, capacity, estimated_keys, target_error_rate, layers, bytes),
                                          ',' ORDER BY index_name::text)) FROM bloom_indexes;
