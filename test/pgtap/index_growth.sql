-- An index sizes itself, grows, and keeps its error rate.
SELECT plan(42);
SET client_min_messages = warning;

CREATE FUNCTION misses(index regclass, first integer, last integer) RETURNS bigint
RETURN (SELECT count(*) FROM unnest(bloom_index_might_contain_each(index, ARRAY(SELECT generate_series(first, last)))) found
        WHERE NOT found);

CREATE FUNCTION check_growth(rate float8) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    info record;
    worst float8 := 0;
    matched bigint;
    false_alarms integer := 0;
BEGIN
    CREATE UNLOGGED TABLE t (key integer);
    EXECUTE format('CREATE INDEX t_key ON t USING bloomfilter (key) WITH (error_rate = %s, capacity = 1)', rate);
    FOR step IN 0..59 LOOP
        INSERT INTO t SELECT generate_series(step * 2000 + 1, step * 2000 + 2000);
        info := bloom_index_info('t_key'::text::regclass);
        worst := greatest(worst, info.error_rate);
        false_alarms := false_alarms + (SELECT count(*) FROM bloom_indexes WHERE needs_reindex);
    END LOOP;
    RETURN NEXT cmp_ok(info.layers, '>=', 3, rate || ': it grew');
    RETURN NEXT cmp_ok(worst, '<=', rate, rate || ': the rate was kept all along');
    RETURN NEXT is(false_alarms, 0, rate || ': it never asked for a REINDEX');
    RETURN NEXT is(misses('t_key'::text::regclass, 1, 120000), 0::bigint, rate || ': no key is missed');
    matched := 100000 - misses('t_key'::text::regclass, -100000, -1);
    RETURN NEXT ok(abs(matched - info.error_rate * 1e5) <= 5 * sqrt(info.error_rate * 1e5) + 1,
                   rate || ': the rate that it reports is the real one');
    RETURN NEXT ok(abs(info.estimated_keys / 120000.0 - 1) < 0.02 + rate / 3, rate || ': the keys are estimated');
    RETURN NEXT is((SELECT count(*) FROM t WHERE (SELECT bloom_index_snapshot('t_key'::text::regclass)::bytea::bloom) @> key),
                   120000::bigint, rate || ': a snapshot has every layer');
    DROP TABLE t;
END $$;
SELECT check_growth(rate) FROM unnest('{0.5,0.01,1e-4,1e-9}'::float8[]) rate;

-- This index has more pages than a survey reads, and is full.
CREATE UNLOGGED TABLE full_table WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 400000) AS key;
CREATE INDEX full_key ON full_table USING bloomfilter (key) WITH (error_rate = 1e-4, capacity = 400000);
SELECT bytes AS built_bytes FROM bloom_index_info('full_key') \gset
VACUUM full_table;
SELECT ok(bytes = :built_bytes AND error_rate > 0.6 * target_error_rate, 'a full index is not rebuilt')
FROM bloom_index_info('full_key');

-- No insert writes much more than a megabyte, though the next layer is far larger.
CREATE FUNCTION largest_step() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    size bigint := pg_relation_size('full_key');
    largest bigint := 0;
BEGIN
    FOR key IN 409001..415000 LOOP
        INSERT INTO full_table VALUES (key);
        largest := greatest(largest, pg_relation_size('full_key') - size);
        size := pg_relation_size('full_key');
    END LOOP;
    RETURN largest;
END $$;
ALTER INDEX full_key SET (capacity = 1e8);
INSERT INTO full_table SELECT generate_series(400001, 409000);
SELECT is(largest_step(), 1048576::bigint, 'a step of growth is a megabyte');
SELECT ok(layers = 2 AND capacity > 4e6 AND error_rate <= 1e-4, 'a large layer leaps towards a raised capacity, in time')
FROM bloom_index_info('full_key');
DROP TABLE full_table;

-- Temporary, so that no other session keeps VACUUM from removing rows.
CREATE TEMPORARY TABLE t (key integer);
CREATE INDEX sized ON t USING bloomfilter (key) WITH (capacity = 3e5);
CREATE INDEX raised ON t USING bloomfilter (key) WITH (capacity = 5000);
CREATE INDEX unsized ON t USING bloomfilter (key);
ALTER INDEX raised SET (capacity = 2e7);
INSERT INTO t SELECT generate_series(1, 300000);
SELECT is((bloom_index_info('sized')).layers, 1, 'a capacity is held without growing');
SELECT is(bloom_index_info('raised'), bloom_index_info('unsized'), 'small layers take no heed of a raised capacity');
DROP INDEX raised;

SELECT bloom_index_snapshot('sized') AS before \gset
INSERT INTO t SELECT generate_series(1, 300000);
SELECT ok(bloom_index_snapshot('sized') = :'before', 'repeated keys change nothing');

-- A build counts distinct keys, and gives the same bits in any amount of memory.
CREATE INDEX roomy ON t USING bloomfilter (key) WITH (error_rate = 1e-6);
SET maintenance_work_mem = '1MB';
CREATE INDEX cramped ON t USING bloomfilter (key) WITH (error_rate = 1e-6);
RESET maintenance_work_mem;
SELECT ok(layers = 1 AND capacity BETWEEN 360000 AND 390000, 'a build leaves a quarter to spare')
FROM bloom_index_info('roomy');
SELECT ok(bloom_index_snapshot('roomy') = bloom_index_snapshot('cramped'), 'a build that spills');
SELECT is(misses('cramped', 1, 300000), 0::bigint, 'misses no key');
CREATE INDEX too_small ON t USING bloomfilter (key) WITH (capacity = 1000);
SELECT ok(layers = 1 AND error_rate <= 0.01, 'a build outgrows a capacity that is too small')
FROM bloom_index_info('too_small');
DROP INDEX roomy, cramped, too_small;

DELETE FROM t WHERE key > 60000;
REINDEX TABLE t;
SELECT is_empty('SELECT * FROM bloom_indexes WHERE layers > 1 OR estimated_keys > 61000',
                'REINDEX drops the stale keys and the layers');
SELECT is(misses('unsized', 1, 60000), 0::bigint, 'and no other key');

CREATE TEMPORARY TABLE parts (key bigint) PARTITION BY RANGE (key);
CREATE TEMPORARY TABLE small PARTITION OF parts FOR VALUES FROM (1) TO (10001);
CREATE TEMPORARY TABLE empty PARTITION OF parts DEFAULT;
INSERT INTO parts SELECT generate_series(1, 10000);
CREATE INDEX ON parts USING bloomfilter (key);
CREATE INDEX small_btree ON small (key);
SELECT cmp_ok(pg_relation_size('small_key_idx'), '<=', pg_relation_size('small_btree') / 4,
              'the index of a small partition is at most a quarter of a btree');
SELECT cmp_ok(pg_relation_size('empty_key_idx'), '<=', 3::bigint * 8192, 'that of an empty one has three pages');
