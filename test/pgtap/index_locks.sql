-- A function locks only what it reads, and remembers what has not changed.
SELECT plan(19);
SET client_min_messages = warning;

CREATE TABLE p (key integer, other integer) PARTITION BY LIST (key);
SELECT format('CREATE TABLE p%s PARTITION OF p FOR VALUES IN (%1$s, -%1$s)', i) FROM generate_series(1, 20) i \gexec
CREATE INDEX p_key ON p USING bloomfilter (key) WITH (capacity = 5000);
CREATE INDEX p_other ON p USING bloomfilter (other) WITH (capacity = 5000, error_rate = 0.0001);
INSERT INTO p SELECT i, i FROM generate_series(1, 20) i;

-- The relations of p that are locked after a query has run ten times.
CREATE FUNCTION locked_by(query text) RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    FOR i IN 1..10 LOOP
        EXECUTE query;
    END LOOP;
    RETURN ARRAY(SELECT DISTINCT relname::text FROM pg_locks JOIN pg_class c ON c.oid = relation
                 WHERE pid = pg_backend_pid() AND relname ~ '^p($|[0-9_])' ORDER BY 1);
END $$;

SELECT is(locked_by($$SELECT bloom_index_might_contain('p_key', 7)$$), '{p,p7,p7_key_idx,p_key}', 'a routed probe');
SELECT is(locked_by($$SELECT bloom_index_might_contain('p_key', 7)$$), '{p,p7,p7_key_idx,p_key}', 'and one from the cache');
SELECT is(locked_by($$SELECT bloom_index_might_contain('p_key', 0)$$), '{p,p_key}', 'a key with no partition');
SELECT is(locked_by($$SELECT bloom_index_might_contain_each('p_key', ARRAY[7, 8])$$),
          '{p,p7,p7_key_idx,p8,p8_key_idx,p_key}', 'an array');
SELECT is(ARRAY(SELECT name FROM unnest(locked_by($$SELECT bloom_index_contains('p_key', 7)$$)) name WHERE name !~ '_'),
          '{p,p7}', 'an exact probe, however often its plan is used');
SELECT is(cardinality(locked_by($$SELECT bloom_index_might_contain('p_other', 7)$$)), 42, 'a probe that is not routed');
SELECT is(locked_by(query), '{}', query || ' keeps no lock')
FROM unnest(ARRAY[$$SELECT bloom_index_info('p_key')$$, $$SELECT bloom_index_info('p_other')$$,
                  $$SELECT bloom_index_snapshot('p_key')$$, 'TABLE bloom_indexes']) query;

BEGIN;
SELECT bloom_index_might_contain('p_key', 8) AS maybe \gset
SAVEPOINT s;
SELECT bloom_index_might_contain('p_key', 7) AS maybe \gset
ROLLBACK TO s;
SELECT is(locked_by($$SELECT bloom_index_might_contain('p_key', 7), bloom_index_info('p_key')$$),
          '{p,p7,p7_key_idx,p8,p8_key_idx,p_key}', 'a lock that a rollback released is taken again, and none is given away');
COMMIT;

SELECT results_eq(
    'SELECT key_type, capacity, estimated_keys, target_error_rate, error_rate, layers, bytes FROM bloom_indexes ORDER BY index_name',
    'SELECT i.key_type, i.capacity, i.estimated_keys, i.target_error_rate, i.error_rate, i.layers, i.bytes
     FROM bloom_indexes, bloom_index_info(index_name) i ORDER BY index_name',
    'the view has the figures of bloom_index_info');

-- Finding a table's filters reads pg_inherits, and using the cache does not.
CREATE FUNCTION is_cached_after(command text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    inherits regclass := 'pg_inherits_parent_index';
    scans bigint;
BEGIN
    PERFORM bloom_index_might_contain('p_other', 7);
    EXECUTE command;
    scans := pg_stat_get_xact_numscans(inherits);
    PERFORM bloom_index_might_contain('p_other', 7);
    RETURN pg_stat_get_xact_numscans(inherits) = scans;
END $$;
SELECT ok(is_cached_after('CREATE TABLE unrelated AS SELECT 1 AS key'), 'the cache outlasts a new table');
SELECT ok(is_cached_after('CREATE INDEX ON unrelated USING bloomfilter (key)'), 'and its index');
SELECT ok(is_cached_after('DROP TABLE unrelated'), 'and their end');
SELECT ok(NOT is_cached_after('REINDEX INDEX p7_other_idx'), 'but not a change to one of its own');

-- A composite type is a relation of its own, also inside a domain or another type.
CREATE TYPE inner_pair AS (a integer, b integer);
CREATE DOMAIN wrapped AS inner_pair;
CREATE TYPE outer_pair AS (i integer, pair wrapped);
CREATE TABLE pairs (key outer_pair);
CREATE INDEX ON pairs USING bloomfilter (key);
INSERT INTO pairs VALUES ('(1,"(1,2)")');
SELECT ok(NOT bloom_index_might_contain('pairs', '(1,"(1,)")'::outer_pair), 'a key of nested types');
ALTER TYPE inner_pair DROP ATTRIBUTE b, ADD ATTRIBUTE c integer;
SELECT ok(bloom_index_contains('pairs', '(1,"(1,)")'::outer_pair), 'is found when the inner one has changed');

-- Reading a partition's index runs this function, which probes the table being looked up.
CREATE TABLE nested (key integer) PARTITION BY LIST (key);
CREATE TABLE nested_1 PARTITION OF nested FOR VALUES IN (1);
CREATE TABLE nested_2 PARTITION OF nested FOR VALUES IN (2);
CREATE FUNCTION probing() RETURNS integer IMMUTABLE LANGUAGE plpgsql AS
    $$BEGIN RETURN public.bloom_index_might_contain('public.nested', 2)::integer; END$$;
INSERT INTO nested VALUES (1), (2);
CREATE INDEX ON nested USING bloomfilter (key);
CREATE TABLE nested_3 (key integer);
CREATE INDEX ON nested_3 USING bloomfilter ((key + probing()));
ALTER TABLE nested ATTACH PARTITION nested_3 FOR VALUES IN (3, 4);
INSERT INTO nested VALUES (3);
ALTER INDEX nested_3_expr_idx SET (capacity = 5000);
SELECT is(bloom_index_might_contain_each('nested', ARRAY[3, 4, 1, 2]), '{t,f,t,t}', 'a probe within a probe');
