-- When VACUUM rebuilds a map, and when it leaves it alone.
-- The tables are temporary, so that no other session's snapshot keeps their deleted rows.
SELECT plan(25);
\ir map_compare.psql
\ir counted_key.psql

-- VACUUM's sample is 256 pages of these 2,000.
CREATE TEMPORARY TABLE t (id int, other int, pad char(150) DEFAULT '') WITH (fillfactor = 10);
CREATE INDEX map ON t USING bloommap (counted(id));
INSERT INTO t SELECT generate_series(1, 8000);
CREATE VIEW info AS SELECT * FROM bloom_map_info('map');
CREATE FUNCTION is_whole(description text) RETURNS text LANGUAGE sql SET enable_seqscan = off AS $$
    SELECT is(sum((SELECT count(*) FROM t WHERE counted(id) = p.id)), count(*)::numeric, description) FROM t p
$$;

SELECT rows_read() \gset
ANALYZE t (id);
SELECT is((pending_entries, rows_read()), (8000::bigint, 0::bigint), 'ANALYZE leaves it alone') FROM info;
VACUUM t;
SELECT is((entries, pending_entries, stale_fraction), (8000::bigint, 0::bigint, 0::float8), 'VACUUM empties the list') FROM info;
SELECT cmp_ok(rows_read(), '<', 1500::bigint, 'a table that only grows is only sampled');

DELETE FROM t WHERE id % 10 = 0;
VACUUM t;
SELECT ok(entries = 8000 AND stale_fraction BETWEEN 0.03 AND 0.2 AND rows_read() < 1500, 'a tenth of stale pairs stay') FROM info;

DELETE FROM t WHERE id % 2 = 0;
VACUUM (INDEX_CLEANUP off) t;
SELECT is(entries, 8000::bigint, 'INDEX_CLEANUP off leaves it alone') FROM info;

-- No sample is sure to meet this row, but a rebuild is.
SET test.bad_key = 4001;
SELECT relfrozenxid AS frozen FROM pg_class WHERE relname = 't' \gset
SET client_min_messages = error;
VACUUM FREEZE t;
SET client_min_messages = warning;
SET test.bad_key = -1;
SELECT cmp_ok(age(relfrozenxid), '<', age(:'frozen'::xid), 'an error in the key does not stop VACUUM from freezing')
FROM pg_class WHERE relname = 't';
SELECT is(entries, 8000::bigint, 'the rebuild is abandoned') FROM info;
INSERT INTO t SELECT generate_series(8001, 8100);
SELECT is_whole('and no row is lost');

VACUUM t;
SELECT is((entries, runs, stale_fraction), (4100::bigint, 1, 0::float8), 'the next VACUUM sheds the stale half') FROM info;
SELECT is_whole('and keeps the rest');

-- Updates that stay on their page and keep the key make no pair stale.
UPDATE t SET other = 1 WHERE id % 4 = 1 AND id < 8000;
SELECT rows_read() \gset
VACUUM t;
SELECT cmp_ok(rows_read(), '<', 1500::bigint, 'HOT updates cause no rebuild');

DELETE FROM t;
VACUUM t;
SELECT is((entries, runs, pages_of('t')), (0::bigint, 0, 0::bigint), 'an emptied table leaves an empty index') FROM info;
INSERT INTO t SELECT generate_series(1, 100);
SELECT is_whole('which takes new rows');

-- A partial index has far fewer pairs than its table has rows, and is judged by its own.
CREATE TEMPORARY TABLE jobs (id int, is_open boolean);
INSERT INTO jobs SELECT i, i > 19000 FROM generate_series(1, 20000) i;
CREATE INDEX open_jobs ON jobs USING bloommap (counted(id)) WHERE is_open;
DELETE FROM jobs WHERE id <= 15000 OR id % 20 = 0;
VACUUM jobs;
SELECT is(entries, 1000::bigint, 'deletes outside a partial index cause no rebuild') FROM bloom_map_info('open_jobs');
UPDATE jobs SET is_open = false WHERE id BETWEEN 19001 AND 19600;
VACUUM jobs;
SELECT is(entries, 380::bigint, 'rows that leave it do') FROM bloom_map_info('open_jobs');
SELECT agrees('SELECT id FROM jobs WHERE is_open AND counted(id) IN (19601, 19999, 19001)', 'and the others are found', 2);

-- A pair stays useful while any row of its page has the key.
CREATE TEMPORARY TABLE repeated (id int, key int);
CREATE INDEX repeats ON repeated USING bloommap (key);
INSERT INTO repeated SELECT i, i % 5 FROM generate_series(1, 50000) i;
VACUUM repeated;
SELECT * FROM bloom_map_info('repeats') \gset before_
SELECT ok(:before_entries BETWEEN 5 * pages_of('repeated') AND 5 * pages_of('repeated') + 25, 'a key counts once for a page');
DELETE FROM repeated WHERE id % 4 > 0;
VACUUM repeated;
SELECT ok(entries = :before_entries AND stale_fraction < 0.05, 'deleting most of its rows makes nothing stale')
FROM bloom_map_info('repeats');

-- New rows in the same pages put the same pairs in a second run.
INSERT INTO repeated SELECT i, i % 5 FROM generate_series(1, 37000) i;
VACUUM repeated;
SELECT cmp_ok(entries, '<', 6 * pages_of('repeated'), 'pairs that two runs have are shed') FROM bloom_map_info('repeats');
SELECT agrees('SELECT id FROM repeated WHERE key = 3', 'and one of them is kept');

-- VACUUM cuts the table short, while the index still names the pages.
CREATE TEMPORARY TABLE shortened (id int, pad padding) WITH (fillfactor = 10);
INSERT INTO shortened SELECT generate_series(1, 100);
CREATE INDEX shortened_map ON shortened USING bloommap (id);
DELETE FROM shortened WHERE id > 90;
VACUUM shortened;
SELECT is((entries, pages_of('shortened')), (100::bigint, 90::bigint), 'pairs can outlast their pages')
FROM bloom_map_info('shortened_map');
SELECT 'BEGIN ISOLATION LEVEL ' || level,
       format($$SELECT agrees('SELECT id FROM shortened WHERE id IN (1, 90, 91, 100)', %L)$$, 'they do no harm in ' || level),
       'COMMIT'
FROM unnest('{READ COMMITTED,SERIALIZABLE}'::text[]) level \gexec

-- The space of the old runs is used again.
CREATE TEMPORARY TABLE churned (id int);
INSERT INTO churned SELECT generate_series(1, 10000);
CREATE INDEX churn ON churned USING bloommap (id);
CREATE TEMPORARY TABLE sizes (round int, bytes bigint);
SELECT 'UPDATE churned SET id = id + 10000', 'VACUUM churned',
       format($$INSERT INTO sizes SELECT %s, bytes FROM bloom_map_info('churn')$$, round)
FROM generate_series(1, 12) round \gexec
SELECT cmp_ok(max(bytes), '<=', (1.2 * max(bytes) FILTER (WHERE round = 4))::bigint, 'churn does not grow the index') FROM sizes;
SELECT agrees('SELECT id FROM churned WHERE id IN (120001, 130000, 5)', 'and the last keys are found', 2);
