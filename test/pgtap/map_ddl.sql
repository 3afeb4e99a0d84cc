-- A map stays right on each kind of table, and through the commands that rewrite or replace it.
SELECT plan(46);
\ir map_compare.psql

CREATE PROCEDURE fill(t text, first int, last int) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('INSERT INTO %s (id, keys) SELECT i, ARRAY(SELECT generate_series(200 * i, 200 * i + 199))
                    FROM generate_series($1, $2) i', t) USING first, last;
END $$;

-- Each row is found by its own keys, on about one page.  A hundred rows make a run and some pending pairs.
CREATE FUNCTION is_whole(t text, description text) RETURNS text LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    before record := map_work();
    rows bigint;
    found bigint;
    pages bigint;
BEGIN
    EXECUTE format('SELECT count(*), sum((SELECT count(*) FROM %1$s t WHERE t.id = p.id AND t.keys @> p.keys[1:10]))
                    FROM %1$s p', t) INTO rows, found;
    pages := (map_work()).pages - before.pages;
    RETURN is(format('%s rows on %s pages', found, pages), format('%1$s rows on %1$s pages', rows), description);
END $$;

CREATE TABLE model (id int, keys int[]);
CREATE INDEX ON model USING bloommap (id, keys);
CREATE TABLE t (LIKE model);
CALL fill('t', 1, 100);
CREATE INDEX map ON t USING bloommap (id, keys);
CALL fill('t', 101, 200);
SELECT is_whole('t', 'built and grown');

-- Each command is followed by inserts, and is first rolled back in two ways.
SET allow_in_place_tablespaces = on;
CREATE TABLESPACE map_space LOCATION '';
CREATE SEQUENCE batches START 200 INCREMENT 100;
CREATE PROCEDURE grow() LANGUAGE plpgsql AS $$
DECLARE
    first int := nextval('batches');
BEGIN
    DELETE FROM t WHERE id % 5 > 0;
    CALL fill('t', first + 1, first + 100);
END $$;
SELECT 'BEGIN', command, 'CALL grow()', format('SELECT is_whole(%L, %L)', 't', 'in the transaction of ' || command),
       'ROLLBACK', 'CALL grow()', format('SELECT is_whole(%L, %L)', 't', 'after a rollback of ' || command),
       'BEGIN', command, 'CALL grow()', 'SAVEPOINT s', command, 'CALL grow()', 'ROLLBACK TO s', 'CALL grow()', 'COMMIT',
       format('SELECT is_whole(%L, %L)', 't', 'after one of two of ' || command)
FROM unnest(ARRAY['TRUNCATE t', 'REINDEX INDEX map', 'ALTER INDEX map SET TABLESPACE map_space',
                  'ALTER TABLE t SET UNLOGGED', 'ALTER TABLE t SET LOGGED', 'ALTER TABLE t ALTER keys TYPE int[]',
                  'ALTER TABLE t ALTER id TYPE bigint']) command \gexec

-- A moved index is a copy, so after a rollback another session can make other runs with the same numbers.
BEGIN;
TRUNCATE t;
SAVEPOINT s;
ALTER INDEX map SET TABLESPACE pg_default;
CALL fill('t', 1, 100);
SELECT is_whole('t', 'in a copy of the index');
ROLLBACK TO s;
COMMIT;
\setenv PGDATABASE :DBNAME
\! psql -X -q -c "CALL fill('t', 1001, 1100)"
SELECT is_whole('t', 'in the original, which another session has changed since');
ALTER INDEX map SET TABLESPACE pg_default;
DROP TABLESPACE map_space;

CREATE INDEX backwards ON t ((-id));
SELECT 'CALL grow()', command, 'CALL grow()', format('SELECT is_whole(%L, %L)', 't', 'after ' || command)
FROM unnest(ARRAY['CLUSTER t USING backwards', 'VACUUM FULL t', 'REINDEX INDEX CONCURRENTLY map']) command \gexec

-- A table that is new in its transaction is truncated in place.
BEGIN;
CREATE TABLE fresh (LIKE model INCLUDING INDEXES);
CALL fill('fresh', 1, 100);
SELECT is_whole('fresh', 'a new table');
TRUNCATE fresh;
CALL fill('fresh', 101, 200);
COMMIT;
SELECT is_whole('fresh', 'truncated in the transaction that made it');

CREATE UNLOGGED TABLE unlogged (LIKE model INCLUDING INDEXES);
CREATE TEMPORARY TABLE temporary (LIKE model INCLUDING INDEXES);
SELECT format('CALL fill(%L, 1, 200)', t), format('DELETE FROM %s WHERE id %% 3 > 0', t), 'VACUUM ' || t,
       format('CALL fill(%L, 201, 300)', t), format('SELECT is_whole(%1$L, %1$L)', t)
FROM unnest('{unlogged,temporary}'::text[]) t \gexec

CREATE TEMPORARY TABLE emptied (LIKE model INCLUDING INDEXES) ON COMMIT DELETE ROWS;
SELECT 'BEGIN', format('CALL fill(%L, %s, %s)', 'emptied', 1000 * round, 1000 * round + rows),
       format('SELECT is_whole(%L, %L)', 'emptied', 'ON COMMIT DELETE ROWS, round ' || round), ending
FROM (VALUES (1, 100, 'COMMIT'), (2, 100, 'ROLLBACK'), (3, 3, 'COMMIT'), (4, 100, 'COMMIT')) v (round, rows, ending) \gexec
SELECT is(entries, 0::bigint, 'the commit empties the index') FROM bloom_map_info('emptied_id_keys_idx');
DROP TABLE emptied;

CREATE MATERIALIZED VIEW summary AS TABLE t WITH NO DATA;
CREATE UNIQUE INDEX ON summary (keys);
CREATE INDEX ON summary USING bloommap (id, keys);
SELECT 'CALL grow()', command, format('SELECT is_whole(%L, %L)', 'summary', command)
FROM unnest(ARRAY['REFRESH MATERIALIZED VIEW summary', 'REFRESH MATERIALIZED VIEW CONCURRENTLY summary']) command \gexec

-- One partition has its columns in another order, and one has partitions of its own.
CREATE TABLE parted (LIKE model) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (100);
CREATE TABLE rest PARTITION OF parted DEFAULT PARTITION BY HASH (id);
CREATE TABLE rest0 PARTITION OF rest FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CALL fill('parted', 1, 50);
CREATE INDEX parted_map ON parted USING bloommap (id, keys);
CREATE TABLE rest1 (gone int, keys int[], id int);
ALTER TABLE rest1 DROP gone;
ALTER TABLE rest ATTACH PARTITION rest1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CALL fill('parted', 51, 200);
UPDATE parted SET id = id + 1001 WHERE id % 7 = 0;
SELECT is_whole('parted', 'partitions, with rows that have moved');
SELECT results_eq($$SELECT bytes, entries, runs, usable FROM bloom_map_info('parted_map')$$,
                  $$SELECT sum(pg_relation_size(relid))::bigint, sum(entries)::bigint, sum(runs)::int, true
                    FROM pg_partition_tree('parted_map'), bloom_map_info(relid) WHERE isleaf$$,
                  'bloom_map_info adds up the partitions');
CREATE INDEX unfinished ON ONLY parted USING bloommap (id);
SELECT is(usable, false, 'an index that lacks partitions is not usable') FROM bloom_map_info('unfinished');

-- Other ways for a row to arrive.
CREATE TABLE written (id int, keys int[], serial int UNIQUE) WITH (fillfactor = 50);
COPY written FROM stdin;
1	{1,2}	1
2	{3}	2
\.
CREATE INDEX ON written USING bloommap (id, keys);
COPY written FROM stdin;
3	{4}	3
4	{5}	4
\.
INSERT INTO written VALUES (5, '{6}', 1), (6, '{7}', 6) ON CONFLICT (serial) DO UPDATE SET id = 5, keys = excluded.keys;
MERGE INTO written USING (VALUES (2), (7)) v (n) ON serial = n
    WHEN MATCHED THEN UPDATE SET keys = '{8}' WHEN NOT MATCHED THEN INSERT VALUES (7, '{9}', 7);
SELECT is_whole('written', 'COPY, ON CONFLICT and MERGE');

-- A concurrent build offers each row twice.
CREATE TABLE twice (LIKE model);
CALL fill('twice', 1, 300);
CREATE INDEX plainly ON twice USING bloommap (id, keys);
SELECT * FROM bloom_map_info('plainly') \gset plain_
DROP INDEX plainly;
SELECT command, format('SELECT is((bytes, entries, usable), (%s::bigint, %s::bigint, true), %L) FROM bloom_map_info(%L)',
                       :plain_bytes, :plain_entries, 'no pair is added again by ' || command, 'twice_map'),
       format('SELECT is_whole(%L, %L)', 'twice', command)
FROM unnest(ARRAY['CREATE INDEX CONCURRENTLY twice_map ON twice USING bloommap (id, keys)',
                  'REINDEX TABLE CONCURRENTLY twice']) command \gexec
