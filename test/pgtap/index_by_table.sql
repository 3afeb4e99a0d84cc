-- A table stands for its bloomfilter indexes, if they have one definition.
SELECT plan(21);
SET client_min_messages = warning;

-- What every function says of a table that has the key 1 and lacks the key 2.
CREATE FUNCTION answers(tab regclass, label text) RETURNS text LANGUAGE sql AS $$
    SELECT ok(bloom_index_might_contain(tab, 1) AND NOT bloom_index_might_contain(tab, 2)
              AND bloom_index_contains(tab, 1) AND NOT bloom_index_contains(tab, 2)
              AND bloom_index_might_contain_each(tab, ARRAY[1, 2]) = '{t,f}'
              AND bloom_index_snapshot(tab) @> 1 AND (bloom_index_info(tab)).estimated_keys = 1, label)
$$;

CREATE TABLE t (key integer PRIMARY KEY, other integer);
INSERT INTO t VALUES (1, 0);
SELECT throws_ok($$SELECT answers('t', '')$$, '42809', 'table "t" has no bloomfilter index', 'a table with no index yet');
CREATE INDEX t_key ON t USING bloomfilter (key);
SELECT answers('t', 'a plain table');
CREATE INDEX t_twin ON t USING bloomfilter (key) WITH (error_rate = 0.001);
SELECT answers('t', 'two indexes that differ in their options');
DROP INDEX t_key;
SELECT answers('t', 'the one that is left');

CREATE FUNCTION is_ambiguous(definition text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    PERFORM bloom_index_might_contain('t', 1);
    EXECUTE 'CREATE INDEX t_other ON t USING bloomfilter ' || definition;
    result := throws_ok($q$SELECT bloom_index_might_contain('t', 1)$q$, '42P08', NULL, 'ambiguous beside ' || definition);
    DROP INDEX t_other;
    RETURN result;
END $$;
SELECT is_ambiguous(definition)
FROM unnest(ARRAY['(other)', '(key, other)', '((key + 1))', '(key) WHERE other > 0']) definition;

-- Concurrent builds that fail leave invalid indexes.
CREATE TABLE switch (broken boolean);
CREATE FUNCTION fragile(key integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS
    'BEGIN RETURN key / (1 - (SELECT count(*) FROM public.switch)); END';
CREATE TABLE left_over AS SELECT 1 AS key;
INSERT INTO switch VALUES (true);
\set ON_ERROR_STOP off
\warn # The next three errors are expected.
CREATE INDEX CONCURRENTLY failed ON left_over USING bloomfilter (fragile(key));
CREATE INDEX CONCURRENTLY t_failed ON t USING bloomfilter (fragile(key));
DELETE FROM switch;
SELECT ok(bloom_index_might_contain('left_over', 2) AND NOT bloom_index_contains('left_over', 2),
          'only an invalid index: maybe, and still exact');
CREATE INDEX sound ON left_over USING bloomfilter (fragile(key));
SELECT answers('left_over', 'a valid index after an invalid one');
INSERT INTO switch VALUES (true);
REINDEX INDEX CONCURRENTLY sound;
\set ON_ERROR_STOP on
DELETE FROM switch;
SELECT has_index('left_over', 'sound_ccnew', 'a failed REINDEX CONCURRENTLY leaves its index');
SELECT answers('left_over', 'which does no harm');
SELECT throws_ok($$SELECT answers('t', '')$$, '42P08', NULL, 'an invalid index of another key may be the one that is meant');
DROP INDEX t_failed;

CREATE TABLE whole (a integer, b integer);
INSERT INTO whole VALUES (1, 2);
CREATE INDEX ON whole USING bloomfilter ((whole));
CREATE INDEX ON whole USING bloomfilter ((whole));
SELECT ok(bloom_index_contains('whole', (1, 2)), 'two indexes of the whole row');

CREATE TABLE p (key integer, other integer) PARTITION BY LIST (key);
CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1, 2);
CREATE INDEX p_key ON p USING bloomfilter (key);
INSERT INTO p VALUES (1, 0);
SELECT answers('p', 'a partitioned table');
SELECT answers('p1', 'a partition');
CREATE INDEX ON p1 USING bloomfilter (other);
SELECT answers('p', 'a partition''s own indexes do not count for its parent');

CREATE MATERIALIZED VIEW m AS SELECT key FROM t WITH NO DATA;
CREATE INDEX ON m USING bloomfilter (key);
SELECT throws_ok($$SELECT answers('m', '')$$, '55000', NULL, 'a materialized view that is not populated');
REFRESH MATERIALIZED VIEW m;
SELECT answers('m', 'and one that is');

-- A stored expression is bound to its table, whatever the search path of its caller.
CREATE SCHEMA decoy;
CREATE TABLE decoy.t (key integer);
CREATE INDEX t_twin ON decoy.t USING bloomfilter (key);
CREATE FUNCTION has(key integer) RETURNS boolean RETURN bloom_index_contains('t', key);
CREATE VIEW v AS SELECT bloom_index_might_contain_each('t', ARRAY[1, 2]) AS maybe, has(1) AS found;
PREPARE probe AS SELECT ok(maybe = '{t,f}' AND found, $1) FROM v;
SET search_path = decoy, public;
EXECUTE probe('another schema first on the path');
REINDEX TABLE CONCURRENTLY public.t;
EXECUTE probe('after REINDEX CONCURRENTLY');
