-- When VACUUM rebuilds a bloomfilter index, and when it leaves it alone.
-- The tables are temporary, so that no other session's snapshot keeps their deleted rows.
SELECT plan(45);
SET client_min_messages = error;
\ir counted_key.psql

CREATE FUNCTION matches(index regclass, first integer, last integer) RETURNS integer
RETURN (SELECT count(*) FROM unnest(bloom_index_might_contain_each(index, ARRAY(SELECT generate_series(first, last)))) found
        WHERE found);
CREATE FUNCTION holds_about(index regclass, keys integer) RETURNS boolean
RETURN (SELECT layers = 1 AND abs(estimated_keys - keys) <= keys * 0.02 FROM bloom_index_info(index));

CREATE TEMPORARY TABLE t (id integer, other integer) WITH (fillfactor = 70, vacuum_truncate = off);
CREATE INDEX t_id ON t USING bloomfilter (counted(id)) WITH (error_rate = 1e-6);
CREATE TEMPORARY VIEW info AS SELECT * FROM bloom_indexes WHERE index_name = 't_id'::regclass;
INSERT INTO t SELECT generate_series(1, 8000);
SELECT rows_read() \gset
ANALYZE t (id);
VACUUM (INDEX_CLEANUP off) t;
SELECT is((layers, rows_read()), (2, 0::bigint), 'ANALYZE and INDEX_CLEANUP off leave it alone') FROM info;
VACUUM t;
SELECT ok(holds_about('t_id', 8000) AND rows_read() = 16000, 'VACUUM folds a grown index, in two scans');
SELECT is(matches('t_id', 1, 20000), 8000, 'and keeps every key');

INSERT INTO t SELECT generate_series(8001, 10000);
UPDATE t SET other = 1 WHERE id % 4 = 0 AND id < 7000;
DELETE FROM t WHERE id > 9000;
SELECT rows_read() \gset
VACUUM t;
SELECT is(rows_read(), 0::bigint, 'new rows, HOT updates and a tenth of stale keys cause no scan');

DELETE FROM t WHERE id > 7000;
VACUUM t;
SELECT ok(holds_about('t_id', 7000), 'deletes add up from one VACUUM to the next');
SELECT is((matches('t_id', 1, 7000), matches('t_id', 7001, 10000)), (7000, 0), 'only the deleted keys are shed');

-- Each row moves to another page and keeps its key.
ALTER TABLE t ADD filler char(200);
UPDATE t SET filler = '';
SELECT rows_read() \gset
VACUUM t;
SELECT is(rows_read(), 7000::bigint, 'removed rows whose keys remain cause one scan, and no rebuild');
DELETE FROM t WHERE id > 6900;
VACUUM t;
SELECT is(rows_read(), 0::bigint, 'and are not counted again');

DELETE FROM t WHERE id > 3000;
SET test.bad_key = 2000;
SELECT relfrozenxid AS frozen FROM pg_class WHERE relname = 't' \gset
VACUUM FREEZE t;
SELECT cmp_ok(age(relfrozenxid), '<', age(:'frozen'::xid), 'an error in the key does not stop VACUUM from freezing')
FROM pg_class WHERE relname = 't';
SELECT is(matches('t_id', 1, 7000), 7000, 'and leaves the index as it was');
SET test.bad_key = -1;
VACUUM t;
SELECT ok(holds_about('t_id', 3000), 'the next VACUUM rebuilds it, though it removes no row');

DELETE FROM t;
VACUUM t;
INSERT INTO t SELECT generate_series(1, 100);
SELECT is(matches('t_id', 1, 7000), 100, 'an emptied table leaves an empty index, which takes new rows');
DROP TABLE t CASCADE;

-- A rebuild is abandoned in its second scan, after the seal.
CREATE FUNCTION fail_in_second_scan(tab regclass) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    rows bigint;
BEGIN
    EXECUTE format('SELECT count(*) FROM %s', tab) INTO rows;
    RETURN set_config('test.bad_call', (setval('calls', 1) + rows + 1)::text, false);
END $$;
CREATE TEMPORARY TABLE t AS SELECT generate_series(1, 12000) AS id;
CREATE INDEX t_id ON t USING bloomfilter (counted(id)) WITH (error_rate = 1e-6);
DELETE FROM t WHERE id > 6000;
SELECT fail_in_second_scan('t') \gset
VACUUM t;
SET test.bad_call = -1;
INSERT INTO t SELECT generate_series(20001, 23000);
SELECT * FROM bloom_index_info('t_id') \gset sealed_
SELECT is((:sealed_layers, matches('t_id', 1, 23000)), (2, 15000), 'an abandoned rebuild has the old keys and the new');
SELECT is(count(*), 9000::bigint, 'so has its snapshot') FROM t WHERE (SELECT bloom_index_snapshot('t_id')::text::bloom) @> id;
VACUUM t;
SELECT ok(holds_about('t_id', 9000) AND pg_relation_size('t_id') = :sealed_bytes, 'the next VACUUM ends it in the same pages');
SELECT is((matches('t_id', 1, 6000), matches('t_id', 6001, 23000)), (6000, 3000), 'with the keys from before and after');

-- Keys come and go while it is abandoned.
DELETE FROM t WHERE id > 1000;
SELECT fail_in_second_scan('t') \gset
VACUUM t;
SET test.bad_call = -1;
INSERT INTO t SELECT generate_series(30001, 40000);
SELECT is(matches('t_id', 30001, 40000), 10000, 'the new generation grows meanwhile');
DELETE FROM t WHERE id > 1000;
VACUUM t;
SELECT is(matches('t_id', 1, 40000), 1000, 'and is rebuilt in its turn');
DELETE FROM t WHERE id > 100;
SELECT fail_in_second_scan('t') \gset
VACUUM t;
SET test.bad_call = -1;
INSERT INTO t SELECT generate_series(1001, 2000);
DELETE FROM t WHERE id > 100;
VACUUM t;
SELECT is(matches('t_id', 1, 2000), 100, 'also if it has only stale keys to show for the time');
DROP TABLE t;

-- The sealed layer is full, and the new one was made for a table with hardly a key.
CREATE TEMPORARY TABLE t AS SELECT generate_series(1, 50000) AS id;
CREATE INDEX t_id ON t USING bloomfilter (counted(id)) WITH (capacity = 50000);
DELETE FROM t WHERE id > 10;
SELECT fail_in_second_scan('t') \gset
VACUUM t;
SET test.bad_call = -1;
INSERT INTO t SELECT generate_series(50001, 100000);
SELECT ok(layers > 2 AND error_rate <= 0.01, 'the rate is kept while a rebuild is unfinished') FROM bloom_index_info('t_id');
DROP TABLE t;

-- A partial index is judged by its own keys.
CREATE TEMPORARY TABLE jobs AS SELECT id, id % 10 = 0 AS is_open FROM generate_series(1, 20000) id;
CREATE INDEX open_jobs ON jobs USING bloomfilter (id) WITH (error_rate = 1e-6) WHERE is_open;
SELECT pg_relation_size('open_jobs') AS built_bytes \gset
DELETE FROM jobs WHERE NOT is_open OR id > 18000;
VACUUM jobs;
SELECT ok(bytes = :built_bytes AND stale_fraction BETWEEN 0.08 AND 0.12, 'deletes outside a partial index cause no rebuild')
FROM bloom_indexes;
UPDATE jobs SET is_open = false WHERE id > 5000;
VACUUM jobs;
SELECT is((matches('open_jobs', 1, 5000), matches('open_jobs', 5001, 20000)), (500, 0), 'rows that leave it do');
DROP TABLE jobs;

-- Twenty rows share each key.
CREATE TEMPORARY TABLE repeated AS SELECT id, id / 20 AS key, NULL::text AS nothing FROM generate_series(0, 39999) id;
CREATE INDEX repeats ON repeated USING bloomfilter (key) WITH (error_rate = 1e-6);
CREATE INDEX pairs ON repeated USING bloomfilter (key, nothing) WITH (error_rate = 1e-6);
SELECT pg_relation_size('repeats') AS built_bytes \gset
DELETE FROM repeated WHERE id % 2 = 0;
VACUUM repeated;
SELECT ok(bytes = :built_bytes AND stale_fraction < 0.02, 'a key is not stale while one of its rows is left')
FROM bloom_indexes WHERE index_name = 'repeats'::regclass;
DELETE FROM repeated WHERE key >= 200;
VACUUM repeated;
SELECT is((matches('repeats', 0, 199), matches('repeats', 200, 1999)), (200, 0), 'and is shed with the last');
SELECT is((count(*), max(key)), (200::bigint, 199), 'also from an index of several columns, one of them NULL')
FROM generate_series(0, 1999) key WHERE bloom_index_might_contain('pairs', (key, NULL::text));
DROP TABLE repeated;

-- These rates give a key from one to four blocks.
CREATE TEMPORARY TABLE rated AS SELECT generate_series(1, 20000) AS id;
CREATE INDEX rated_id ON rated USING bloomfilter (id);
SELECT format('ALTER INDEX rated_id SET (error_rate = %s)', rate), 'VACUUM rated',
       format($$SELECT ok(target_error_rate = %1$s AND error_rate <= %1$s AND holds_about('rated_id', 20000) AND NOT needs_reindex,
                          'VACUUM applies the error rate %1$s') FROM bloom_indexes$$, rate),
       $$SELECT is(matches('rated_id', 1, 20000), 20000, 'and keeps every key')$$
FROM unnest('{1e-4,1e-9,1e-7,0.2,0.01}'::text[]) rate \gexec

CREATE TEMPORARY TABLE parent (id integer) PARTITION BY RANGE (id);
ALTER INDEX rated_id RESET (error_rate);
VACUUM rated;
SELECT is(target_error_rate, 0.01::float8, 'a parent that only looks alike is no reason to rebuild') FROM bloom_index_info('rated_id');
ALTER TABLE parent ATTACH PARTITION rated DEFAULT;
VACUUM parent;
SELECT is((target_error_rate, matches('rated_id', 1, 20000)), (0.0001::float8, 20000), 'an attached partition gets its lower rate')
FROM bloom_index_info('rated_id');
DROP TABLE parent;

-- The space of the old layers is used again.
CREATE TEMPORARY TABLE churned AS SELECT generate_series(1, 10000) AS id;
CREATE INDEX churn ON churned USING bloomfilter (id) WITH (error_rate = 1e-6);
SELECT pg_relation_size('churn') AS built_bytes \gset
SELECT 'UPDATE churned SET id = id + 10000 WHERE id <= ' || round * 4000, 'VACUUM churned'
FROM generate_series(1, 25) round \gexec
SELECT cmp_ok(pg_relation_size('churn'), '<=', 4::bigint * :built_bytes, 'churn leaves an index within four times a build''s size');
SELECT is(matches('churn', 1, 110000), 10000, 'with only the last keys');
ALTER INDEX churn SET (capacity = 100000);
DELETE FROM churned WHERE id % 2 = 0;
VACUUM churned;
SELECT is(capacity, 100000::bigint, 'a rebuild heeds a raised capacity') FROM bloom_index_info('churn');

-- The file is cut back after most of its keys have gone, unless the table forbids that.
CREATE TEMPORARY TABLE shrunk WITH (vacuum_truncate = off) AS SELECT generate_series(1, 50000) AS id;
CREATE INDEX shrunk_id ON shrunk USING bloomfilter (counted(id)) WITH (error_rate = 1e-6);
SELECT pg_relation_size('shrunk_id') AS built_bytes \gset
DELETE FROM shrunk WHERE id > 1000;
VACUUM shrunk;
SELECT cmp_ok(pg_relation_size('shrunk_id'), '>', :built_bytes::bigint, 'vacuum_truncate = off keeps the file');
ALTER TABLE shrunk RESET (vacuum_truncate);
SELECT rows_read() \gset
VACUUM shrunk;
SELECT is((bytes, rows_read()), (8192 + bits / 512 / 123 * 8192, 1000::bigint), 'otherwise one more scan moves the layer forward')
FROM bloom_index_info('shrunk_id');
VACUUM shrunk;
SELECT is(rows_read(), 0::bigint, 'and only once');
INSERT INTO shrunk SELECT generate_series(1001, 9000);
SELECT is(matches('shrunk_id', 1, 50000), 9000, 'the index grows again from there');

-- The pages are made in several windows, from hashes in temporary files.
CREATE TEMPORARY TABLE large AS SELECT generate_series(1, 100000) AS id;
CREATE INDEX large_id ON large USING bloomfilter (id);
ALTER INDEX large_id SET (error_rate = 1e-9);
SET maintenance_work_mem = '1MB';
VACUUM large;
SELECT is((target_error_rate, matches('large_id', 1, 110000)), (1e-9::float8, 100000), 'a rebuild that spills keeps every key')
FROM bloom_index_info('large_id');
