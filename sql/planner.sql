-- A probe comes before the expensive work, in whichever order it is written.
CREATE TABLE users (name text PRIMARY KEY);
INSERT INTO users SELECT 'user' || i FROM generate_series(1, 100000) i;
CREATE TABLE signups AS SELECT 'user' || i * 100 AS name FROM generate_series(1, 3000) i;
CREATE MATERIALIZED VIEW taken AS SELECT bloom_agg(name) AS f FROM users;
CREATE FUNCTION is_banned(name text) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RETURN false; END';
ANALYZE users, signups, taken;

EXPLAIN (COSTS off) SELECT name FROM signups, taken WHERE is_banned(name || f::text) AND f @> name;
EXPLAIN (COSTS off)
SELECT name FROM signups s, taken WHERE EXISTS (SELECT FROM users u WHERE u.name = s.name) AND name <@ f;
EXPLAIN (COSTS off)
SELECT name FROM signups s, taken
WHERE EXISTS (SELECT FROM users u WHERE u.name = s.name) AND bloom_might_contain(f, name);

DROP TABLE users, signups CASCADE;
DROP FUNCTION is_banned;
