-- The username pre-check on a million rows, a map of events, and a join filter.  The server has its
-- default settings, but for the two that turn join filters on.
\set ON_ERROR_STOP on
\pset footer off
SET bloomfilter.enable_join_filters = off;

\echo 'Loading a million users, and a million sign-ups of which one in ten wants a name that is taken...'
CREATE TABLE users AS SELECT 'user_' || left(md5(i::text), 14) AS name FROM generate_series(1, 1000000) i;
ALTER TABLE users ADD PRIMARY KEY (name);
CREATE TABLE signups AS
SELECT 'user_' || left(md5((CASE WHEN i % 10 = 0 THEN i ELSE -i END)::text), 14) AS name
FROM generate_series(1, 1000000) i;
CREATE TABLE latest_signups AS TABLE signups LIMIT 10000;
VACUUM ANALYZE;

\echo
\set ECHO queries
CREATE MATERIALIZED VIEW taken AS SELECT bloom_agg(name) AS f FROM users;
\set ECHO none
SELECT bloom_kernel() AS kernel, pg_size_pretty(bytes) AS filter_size,
       pg_size_pretty(pg_relation_size('users_pkey')) AS btree_size,
       round(bits_per_key::numeric, 1) AS bits_per_key
FROM taken, bloom_info(f);

SELECT count(*) FILTER (WHERE NOT maybe) AS "look-ups saved",
       to_char(100.0 * count(*) FILTER (WHERE maybe AND NOT is_taken) / count(*) FILTER (WHERE NOT is_taken),
               'FM0.00%') AS "false positive rate",
       count(*) FILTER (WHERE is_taken AND NOT maybe) AS "false negatives"
FROM (SELECT (SELECT f FROM taken) @> name AS maybe, users.name IS NOT NULL AS is_taken
      FROM signups LEFT JOIN users USING (name)) answers;

-- A first run reads the btree into memory, so that neither timed query pays for that.
SELECT count(*) FROM latest_signups s WHERE EXISTS (SELECT FROM users u WHERE u.name = s.name) \gset

\echo 'For 10,000 sign-ups the server looks each one up. Without the filter, and with it:'
\timing on
\set ECHO queries
SELECT count(*) FROM latest_signups s WHERE EXISTS (SELECT FROM users u WHERE u.name = s.name);
SELECT count(*) FROM latest_signups s
WHERE (SELECT f FROM taken) @> name AND EXISTS (SELECT FROM users u WHERE u.name = s.name);
\set ECHO none

\echo
\echo 'For a million it joins the two tables whole, and the filter saves less:'
\set ECHO queries
SELECT count(*) FROM signups s WHERE EXISTS (SELECT FROM users u WHERE u.name = s.name);
SELECT count(*) FROM signups s
WHERE (SELECT f FROM taken) @> name AND EXISTS (SELECT FROM users u WHERE u.name = s.name);
\set ECHO none
\timing off

\echo
\echo 'That value is stale after the next sign-up. As an index, the filter never is:'
\set ECHO queries
CREATE INDEX users_taken ON users USING bloomfilter (name);
INSERT INTO users VALUES ('alice');
SELECT (SELECT f FROM taken) @> 'alice' AS value, bloom_index_might_contain('users_taken', 'alice') AS index;
\timing on
SELECT count(*) FROM latest_signups WHERE bloom_index_contains('users_taken', name);
\set ECHO none
\timing off

\echo
\echo 'A bloommap index also finds the rows. Here is one for three columns, beside two btrees and a GIN index:'
CREATE TABLE events AS
SELECT md5(i::text)::uuid AS trace_id, i * 7919::bigint % 100000 AS user_id, ARRAY['web', 'order' || i] AS tags
FROM generate_series(1, 500000) i;
CREATE TABLE events_as_usual AS TABLE events;
\timing on
\set ECHO queries
CREATE INDEX ON events_as_usual (trace_id);
CREATE INDEX ON events_as_usual (user_id);
CREATE INDEX ON events_as_usual USING gin (tags);
CREATE INDEX ON events USING bloommap (trace_id, user_id, tags);
\set ECHO none
\timing off
VACUUM ANALYZE events, events_as_usual;
SELECT pg_size_pretty(pg_indexes_size('events')) AS bloommap,
       pg_size_pretty(pg_indexes_size('events_as_usual')) AS "btrees and GIN";

-- A first run of each loads the catalogs, so that neither timed query pays for that.
SELECT count(*) FROM events WHERE user_id = 1 OR tags @> '{order1}' \gset
SELECT count(*) FROM events_as_usual WHERE user_id = 1 OR tags @> '{order1}' \gset
\timing on
\set ECHO queries
SELECT count(*) FROM events_as_usual WHERE user_id = 42 OR tags @> '{order7}';
SELECT count(*) FROM events WHERE user_id = 42 OR tags @> '{order7}';
\set ECHO none
\timing off

\echo
\echo 'Join filters speed up a query that has no filter in it. Here are 3 million sales, of which few match:'
CREATE TABLE shops AS SELECT i AS id, i % 50 AS region FROM generate_series(1, 100000) i;
CREATE TABLE sales AS SELECT i * 7919::bigint % 100000 + 1 AS shop, i % 100 AS amount FROM generate_series(1, 3000000) i;
VACUUM ANALYZE shops, sales;
\set by_region 'SELECT sum(amount) FROM sales JOIN shops ON shops.id = shop WHERE region = 7'
:by_region \gset
\set ECHO queries
SET bloomfilter.enable_join_filters = off;
\timing on
:by_region;
\timing off
SET bloomfilter.enable_join_filters = on;
\timing on
:by_region;
\timing off
EXPLAIN (ANALYZE, BUFFERS off, COSTS off, TIMING off, SUMMARY off) :by_region;
