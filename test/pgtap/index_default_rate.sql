-- With default options, a probe of up to 100 partitions or children errs at most 1% of the time.
SELECT plan(27);
SET client_min_messages = warning;

CREATE FUNCTION target(index regclass) RETURNS float8 RETURN (bloom_index_info(index)).target_error_rate;
CREATE FUNCTION targets(parent regclass) RETURNS float8[]
RETURN ARRAY(SELECT DISTINCT target_error_rate FROM bloom_indexes JOIN pg_inherits ON inhrelid = table_name
             WHERE inhparent = parent ORDER BY 1);

-- The tables hold only positive keys.
CREATE FUNCTION measured_rate(index regclass) RETURNS float8
RETURN (SELECT avg(found::integer)
        FROM unnest(bloom_index_might_contain_each(index, ARRAY(SELECT generate_series(-20000, -1)))) found);

CREATE TABLE alone (key integer);
CREATE INDEX alone_key ON alone USING bloomfilter (key);
CREATE INDEX alone_sized ON alone USING bloomfilter (key) WITH (capacity = 5000);
SELECT is(ARRAY[target('alone_key'), target('alone_sized')], '{0.01,0.01}', 'a plain table has 1%');

-- A small capacity lets few rows fill each filter, and then make it grow.
CREATE TABLE hundred (part integer, key integer) PARTITION BY LIST (part);
CREATE INDEX hundred_key ON hundred USING bloomfilter (key) WITH (capacity = 5000);
SELECT format('CREATE UNLOGGED TABLE hundred_%1$s PARTITION OF hundred FOR VALUES IN (%1$s) WITH (autovacuum_enabled = off)', i)
FROM generate_series(0, 99) i \gexec
INSERT INTO hundred SELECT i / 6000, i FROM generate_series(1, 599999) i;
SELECT ok(layers = 2 AND error_rate <= 0.01, '100 partitions that grew from empty report at most 1%')
FROM bloom_index_info('hundred_key');
SELECT cmp_ok(measured_rate('hundred_key'), '<=', 0.01::float8, 'and have it');
ALTER TABLE hundred DETACH PARTITION hundred_0;
REINDEX TABLE hundred_0;
SELECT is(target('hundred_0_key_idx'), 0.0001::float8, 'a detached partition is rebuilt fit to go back');
DROP TABLE hundred, hundred_0;

-- Each way for a partition to get its index.
CREATE TABLE events (part integer, key integer) PARTITION BY LIST (part);
CREATE TABLE before_index PARTITION OF events FOR VALUES IN (1);
CREATE TABLE own_first PARTITION OF events FOR VALUES IN (2);
CREATE INDEX CONCURRENTLY ON own_first USING bloomfilter (key);
CREATE INDEX events_key ON events USING bloomfilter (key);
CREATE TABLE after_index PARTITION OF events FOR VALUES IN (3);
CREATE TABLE bare (LIKE events);
ALTER TABLE events ATTACH PARTITION bare FOR VALUES IN (4);
CREATE TABLE copied (LIKE events INCLUDING INDEXES);
ALTER TABLE events ATTACH PARTITION copied FOR VALUES IN (5);
CREATE TABLE loaded AS SELECT i AS key, 0 AS dropped, 6 AS part FROM generate_series(1, 1000) i;
ALTER TABLE loaded DROP dropped;
CREATE INDEX ON loaded USING bloomfilter (key);
ALTER TABLE events ATTACH PARTITION loaded FOR VALUES IN (6);
CREATE TABLE divided PARTITION OF events FOR VALUES IN (7) PARTITION BY HASH (key);
CREATE TABLE leaf PARTITION OF divided FOR VALUES WITH (MODULUS 1, REMAINDER 0);
SELECT is(target_error_rate, 0.0001::float8, table_name || ' has a hundredth of 1%')
FROM bloom_indexes WHERE table_name <> 'alone'::regclass;

REINDEX TABLE events;
SELECT is(targets('events'), '{0.0001}', 'also after REINDEX');
REINDEX TABLE CONCURRENTLY events;
SELECT is(targets('events'), '{0.0001}', 'after REINDEX CONCURRENTLY');
VACUUM FULL events;
SELECT is(targets('events'), '{0.0001}', 'after a rewrite');
TRUNCATE events;
SELECT is(targets('events'), '{0.0001}', 'and after TRUNCATE');

DROP INDEX events_key;
CREATE INDEX events_key ON events USING bloomfilter (key) WITH (error_rate = 0.01);
SELECT is(targets('events'), '{0.01}', 'a rate that is given is each partition''s');
SELECT throws_ok($$CREATE INDEX ON events USING bloomfilter (key) WITH (error_rate = 'NaN')$$, '22023', NULL,
                 'NaN is not a rate');

-- Only the very columns of a parent make a table look like its next partition.
CREATE TABLE wider (part integer, key integer, more text);
CREATE TABLE other_type (part integer, key bigint);
CREATE MATERIALIZED VIEW summary AS SELECT * FROM events;
SELECT format('CREATE INDEX ON %s USING bloomfilter (key)', name) FROM unnest('{wider,other_type,summary}'::text[]) name \gexec
REINDEX TABLE alone;
SELECT is(target(index), 0.01::float8, index || ' keeps 1%')
FROM unnest('{wider_key_idx,other_type_key_idx,summary_key_idx,alone_key}'::regclass[]) index;

CREATE TABLE parent (id integer);
CREATE TABLE child (extra text) INHERITS (parent);
CREATE TABLE adopted (LIKE parent);
SELECT format('CREATE INDEX ON %s USING bloomfilter (id)', name) FROM unnest('{parent,child,adopted}'::text[]) name \gexec
ALTER TABLE adopted INHERIT parent;
SELECT is(target('parent_id_idx') || targets('parent'), '{0.0001,0.0001}', 'a parent and its children share the rate too');

-- An index from before there was any parent cannot have foreseen one.
CREATE TABLE legacy WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 100000) AS number;
CREATE INDEX legacy_key ON legacy USING bloomfilter (number);
CREATE TABLE successor (LIKE legacy INCLUDING INDEXES) PARTITION BY RANGE (number);
ALTER TABLE successor ATTACH PARTITION legacy DEFAULT;
SELECT ok(target_error_rate = 0.01 AND NOT needs_reindex, table_name || ' has 1% when it is attached, and needs no REINDEX')
FROM bloom_indexes WHERE table_name IN ('legacy'::regclass, 'successor'::regclass);
VACUUM successor;
SELECT is(target('legacy_key'), 0.0001::float8, 'since VACUUM lowers the rate');
