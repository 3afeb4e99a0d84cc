-- A bloommap index: one for all the searched columns of a log table.
\pset null NULL
CREATE TEMPORARY TABLE logs (id integer, trace uuid, user_id bigint, tags text[], attrs jsonb, message text);
INSERT INTO logs
SELECT i, md5(i::text)::uuid, i % 5000, ARRAY['web', 'job' || i % 7000], jsonb_build_object('order', i, 'paid', i % 2 = 0),
       'Timeout on db' || i
FROM generate_series(1, 10000) i;
CREATE INDEX logs_map ON logs USING bloommap (trace, user_id, tags, attrs, bloom_words(lower(message)));
ANALYZE logs;

-- Each column can be searched alone, or with others.
EXPLAIN (COSTS off) SELECT id FROM logs WHERE user_id = 42;
SELECT id FROM logs WHERE user_id = 42;
SELECT id FROM logs WHERE trace = 'a1d0c6e8-3f02-7327-d846-1063f4ac58a6';
SELECT id FROM logs WHERE user_id IN (1, 2, NULL);
SELECT id FROM logs WHERE tags && '{job5,job6999}';
EXPLAIN (COSTS off) SELECT id FROM logs WHERE tags @> '{web,job42}' AND user_id = 42;
SELECT id FROM logs WHERE tags @> '{web,job42}' AND user_id = 42;
EXPLAIN (COSTS off) SELECT id FROM logs WHERE attrs @> '{"order": 7.0}' OR bloom_words(lower(message)) @> '{timeout,db8}';
SELECT id FROM logs WHERE attrs @> '{"order": 7.0}' OR bloom_words(lower(message)) @> '{timeout,db8}';

-- A key that is on every page is left to a sequential scan.
EXPLAIN (COSTS off) SELECT id FROM logs WHERE tags @> '{web}';

-- New rows wait in the pending list, where searches find them too.
INSERT INTO logs (id, user_id, tags) VALUES (10001, 42, '{late,NULL}'), (10002, NULL, '{}');
UPDATE logs SET user_id = 43 WHERE id = 42;
SELECT id FROM logs WHERE user_id = 42 ORDER BY id;
SELECT bytes = pg_relation_size('logs_map') AS bytes, runs, stale_fraction, pending_entries, free_bytes, usable
FROM bloom_map_info('logs_map');

-- VACUUM sheds the keys of deleted rows.
DELETE FROM logs WHERE id > 1;
VACUUM logs;
SELECT entries, runs, stale_fraction, pending_entries, free_bytes > 0 AS has_free_space FROM bloom_map_info('logs_map');

-- The second class for jsonb also finds names.
CREATE TABLE settings (doc jsonb);
CREATE INDEX ON settings USING bloommap (doc jsonb_ops);
INSERT INTO settings VALUES ('{"a": 1, "b": {"c": 2}}'), ('["a", "c"]'), ('"c"'), ('{}'), (NULL);
SET enable_seqscan = off;
EXPLAIN (COSTS off) SELECT doc FROM settings WHERE doc ? 'c';
SELECT doc FROM settings WHERE doc ? 'c';
SELECT doc FROM settings WHERE doc ?| '{b,z}';
SELECT doc FROM settings WHERE doc ?& '{a,c}';
SELECT doc FROM settings WHERE doc @> '{}';
RESET enable_seqscan;

-- Words are runs of letters, digits, underscores and characters outside ASCII.  Case is kept.
SELECT text, bloom_words(text)
FROM (VALUES ('GET /a/b?user_id=7 (10.0.0.1)'), ('to be or not to be'), ('NULL'), (' -- '), (''), (NULL)) v (text);
SELECT bloom_words(U&'caf\00E9, \20AC5') = ARRAY[U&'caf\00E9', U&'\20AC5'] AS outside_ascii;

DROP TABLE logs, settings;
