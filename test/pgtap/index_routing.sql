-- A key that includes the partition key is probed in its own partition alone.
SELECT plan(51);
SET client_min_messages = warning;

-- Four partitions, of which the last is the default unless they are hashed.  In the
-- bounds, %1$s is 0 to 3, and %2$s and %3$s are that partition's range of keys.
CREATE FUNCTION check_routing(type text, strategy text, bounds text, columns text, key text, probed integer)
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    label text := format('%s by %s, probed with %s', type, strategy, key);
    probe text := format('bloom_index_might_contain(''t_key'', %s)', key);
    missed bigint;
BEGIN
    EXECUTE format('CREATE TEMPORARY TABLE t (i integer, k %s) PARTITION BY %s', type, strategy);
    FOR part IN 0..3 LOOP
        EXECUTE format('CREATE TEMPORARY TABLE t%s PARTITION OF t %s', part,
                       CASE WHEN part = 3 AND strategy NOT LIKE 'HASH%' THEN 'DEFAULT'
                       ELSE format('FOR VALUES ' || bounds, part, 100 + part * 50, 150 + part * 50) END);
    END LOOP;
    EXECUTE format('CREATE INDEX t_key ON t USING bloomfilter (%s) WITH (capacity = 5000)', columns);
    EXECUTE format('INSERT INTO t SELECT nullif(i %% 5, 4), i::text::%s FROM generate_series(100, 299) i', type);

    EXECUTE format('SELECT count(*) FROM t WHERE NOT (%s AND bloom_index_contains(''t_key'', %s))', probe, key) INTO missed;
    RETURN NEXT is(missed, 0::bigint, label || ': no key is missed');
    RETURN NEXT results_eq(format('SELECT true = ALL (bloom_index_might_contain_each(''t_key'', array_agg(%s))) FROM t', key),
                           'VALUES (true)', label || ': nor in an array');

    -- Keys that are absent are probed in every filter that they are sent to.
    TRUNCATE t;
    missed := (SELECT sum(pg_stat_get_xact_numscans(relid)) FROM pg_partition_tree('t_key'::text::regclass));
    EXECUTE format('SELECT %s FROM (SELECT 1 AS i, ''160''::%s AS k) absent', probe, type);
    RETURN NEXT is((SELECT sum(pg_stat_get_xact_numscans(relid)) FROM pg_partition_tree('t_key'::text::regclass)) - missed,
                   probed::numeric, label || ': partitions probed');
    DROP TABLE t;
END $$;

\set hash '\'WITH (MODULUS 4, REMAINDER %1$s)\''
\set range '\'FROM (%2$L) TO (%3$L)\''
SELECT check_routing(type, strategy, bounds, columns, key, probed) FROM (VALUES
    ('text', 'HASH (lower(k))', :hash, 'lower(k)', 'k', 1),
    ('text', 'HASH (lower(k))', :hash, 'upper(k)', 'k', 4),
    ('text', 'RANGE (k)', :range, 'k', 'k::name', 1),
    ('varchar', 'HASH (k)', :hash, 'k', 'k::text', 1),
    ('varchar', 'HASH (k)', :hash, 'k', 'k::char(5)', 4),
    ('char(5)', 'HASH (k)', :hash, 'k', $$k || ' '$$, 1),
    ('citext', 'HASH (k)', :hash, 'k', 'k::text', 1),
    ('smallint', 'RANGE (k)', :range, 'k', 'k::bigint', 1),
    ('bigint', 'HASH (k)', :hash, 'k', 'k::text', 1),
    ('integer', 'HASH (k)', :hash, 'k', 'k * 1.00', 1),
    ('numeric', 'HASH (k)', :hash, 'k', 'k::integer', 1),
    ('real', 'HASH (k)', :hash, 'k', 'k::float8', 4),
    ('integer', 'LIST (i)', 'IN (%1$s)', 'k, i', '(k, i)', 1),
    ('integer', 'LIST (i)', 'IN (%1$s)', 'k', 'k', 4),
    ('text', 'HASH (i, k)', :hash, 'k, i', '(k, i)::text', 1),
    ('text', 'HASH (i, k)', :hash, 'k', 'k', 4)) cases (type, strategy, bounds, columns, key, probed);

CREATE TABLE users (id integer) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF users FOR VALUES FROM (0) TO (5000);
CREATE TABLE high PARTITION OF users FOR VALUES FROM (5000) TO (10000);
CREATE INDEX users_id ON users USING bloomfilter (id) WITH (capacity = 5000);
INSERT INTO users SELECT generate_series(0, 9999);
SELECT is((bloom_index_info('users_id')).error_rate,
          greatest((bloom_index_info('low_id_idx')).error_rate, (bloom_index_info('high_id_idx')).error_rate),
          'the error rates do not add up');
SELECT is(bloom_index_might_contain_each('users_id', ARRAY[-1, NULL, 0, 9999, 10000]), '{f,NULL,t,t,f}', 'keys with no partition');

CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER remote FOREIGN DATA WRAPPER nowhere;
CREATE FOREIGN TABLE far PARTITION OF users FOR VALUES FROM (10000) TO (20000) SERVER remote;
SELECT is(bloom_index_might_contain_each('users_id', ARRAY[-1, 10000]), '{f,t}', 'only a foreign partition''s keys are in doubt');
