-- The requests for a peer of :format, which are also kept for replies.sql.
SET client_min_messages = error;
SET timezone = 'UTC';
SELECT setseed(0.7) \gset

CREATE FUNCTION random_bytes(most int) RETURNS bytea
RETURN substr(sha512(float8send(random())), 1, (random() * most)::int);

CREATE FUNCTION random_bigint() RETURNS bigint
RETURN ('x' || left(md5(random()::text), 16))::bit(64)::bigint >> (random() * 40)::int;

-- Each type's extremes, and an expression for a random value.
CREATE TABLE types (type text, formats text[], extremes text[], random text);
INSERT INTO types VALUES
    ('text', '{parquet,guava,spark,redis}', '{""," ","a  ",héllo€,😀}',
     $$translate(encode(random_bytes(40), 'base64'), 'ABC+/', 'é€😀 ,')$$),
    ('bytea', '{parquet,guava,spark,redis}', '{"","\\x00","\\xff80ff"}', 'random_bytes(64)'),
    ('bigint', '{parquet,guava,spark,redis}', '{0,-1,9223372036854775807,-9223372036854775808}', 'random_bigint()'),
    ('integer', '{parquet,guava,spark,redis}', '{0,-1,2147483647,-2147483648}', 'random_bigint() % 2147483648'),
    ('smallint', '{parquet,guava,spark,redis}', '{0,-1,32767,-32768}', 'random_bigint() % 32768'),
    ('uuid', '{parquet,redis}', '{ffffffff-ffff-ffff-ffff-ffffffffffff}', 'md5(random()::text)'),
    ('real', '{parquet}', '{0,Infinity,-Infinity,1e-45}', 'random_bigint() * random()'),
    ('float8', '{parquet}', '{0,Infinity,-Infinity,5e-324}', 'random_bigint() * random()'),
    ('date', '{parquet}', '{1970-01-01,infinity,-infinity}', $$date '2000-01-01' + (random_bigint() % 700000)::int$$),
    ('time', '{parquet}', '{00:00,23:59:59.999999}', $$time '00:00' + random() * interval '1 day'$$),
    ('timestamp', '{parquet}', '{1970-01-01,infinity,-infinity}', $$timestamp '1900-01-01' + random() * interval '200 years'$$),
    ('timestamptz', '{parquet}', '{1970-01-01,infinity,-infinity}', $$timestamp '1900-01-01' + random() * interval '200 years'$$);
DELETE FROM types WHERE :'format' <> ALL (formats);

-- Three sets of keys for each type: the first goes into a filter in SQL, the second
-- in the peer, and the third nowhere.
CREATE TABLE keys (type text, part int, key text);
SELECT format($$
    INSERT INTO keys
    SELECT %1$L, part, key::%1$s::text
    FROM generate_series(1, 3) part,
        LATERAL (SELECT unnest(%2$L::text[]) WHERE part < 3
                 UNION ALL SELECT (%3$s)::%1$s::text FROM generate_series(1, %4$s + 0 * part)) k (key)$$,
    type, extremes, random, CASE :'format' WHEN 'parquet' THEN 1000 ELSE 10000 END)
FROM types \gexec

-- Where the peer starts: with a new filter of its own, with an empty one that it no
-- longer makes but reads, or with one from bloom_agg at this rate and capacity.
CREATE TABLE starts (format text, name text, filter text, rate float8, capacity float8);
INSERT INTO starts VALUES
    ('parquet', 'its own', 'new', NULL, NULL),
    ('guava', 'its own', 'new 10000 0.01', NULL, NULL),
    ('guava', 'its own at 1e-9', 'new 10000 1e-9', NULL, NULL),
    ('guava', 'strategy 0', '0005000007d1' || repeat('00', 8 * 2001), NULL, NULL),
    ('spark', 'its own V1', 'new V1 10000 100001 0', NULL, NULL),
    ('spark', 'its own V2', 'new V2 10000 100001 0', NULL, NULL),
    ('spark', 'its own V2 with a seed', 'new V2 10000 300000 -42', NULL, NULL),
    (:'format', 'self-sized in SQL', NULL, 0.01, NULL),
    (:'format', 'sized in SQL', NULL, 0.001, 3000);

CREATE TABLE requests (id serial, name text, type text, filter text, built bloom);
SELECT format($$
    INSERT INTO requests (name, type, filter, built)
    SELECT %L, %2$L, %3$L, CASE WHEN %3$L IS NULL THEN bloom_agg(key::%2$s, %4$L, %5$L, %6$L) END
    FROM keys WHERE type = %2$L AND part = 1$$,
    name, type, filter, coalesce(rate, 0.01), capacity, format)
FROM types, starts WHERE format = :'format' \gexec

CREATE FUNCTION written(type text, key text) RETURNS text
RETURN CASE type WHEN 'text' THEN 'x' || encode(convert_to(key, 'UTF8'), 'hex')
                 WHEN 'bytea' THEN substr(key, 2) ELSE key END;

-- Nothing adds to a filter in a Parquet file.
CREATE TABLE work AS
SELECT r.*, probes, parts, adding, CASE WHEN adding THEN adds ELSE '{}' END AS adds
FROM requests r CROSS JOIN LATERAL (SELECT built IS NULL OR :'format' <> 'parquet') a (adding)
JOIN (SELECT type, array_agg(key) AS probes, array_agg(part) AS parts, array_agg(key) FILTER (WHERE part = 2) AS adds
      FROM keys GROUP BY type) k USING (type);

SELECT concat_ws(E'\t', id, type, coalesce(filter, encode(bloom_export(built), 'hex')),
    (SELECT coalesce(string_agg(written(type, key), ','), '') FROM unnest(adds) key),
    (SELECT string_agg(written(type, key), ',') FROM unnest(probes) key))
FROM work;
