-- Queries of many shapes, beside the same with skipping off.  Most are ones that a gate cannot help.
SET client_min_messages = warning;

CREATE UNLOGGED TABLE shape_items AS SELECT i AS id, i % 5000 AS sku, md5(i::text) AS code FROM generate_series(1, 500000) i;
ALTER TABLE shape_items ADD PRIMARY KEY (id);
CREATE INDEX ON shape_items USING bloomfilter (id);
CREATE INDEX ON shape_items USING bloomfilter (sku);
CREATE INDEX ON shape_items USING bloomfilter (code);
CREATE UNLOGGED TABLE shape_tiny AS SELECT i AS id FROM generate_series(1, 20) i;
CREATE INDEX ON shape_tiny USING bloomfilter (id);
CREATE UNLOGGED TABLE shape_lines AS SELECT i * 97 AS id FROM generate_series(1, 800) i;
CREATE UNLOGGED TABLE shape_many AS SELECT i * 13 AS id FROM generate_series(1, 30000) i;
CREATE UNLOGGED TABLE shape_few AS SELECT i * 40009 AS id FROM generate_series(1, 5) i;

-- An id is in one partition, and a device is in all.  shape_guessed is the same with a btree, and its parent has no statistics.
CREATE TABLE shape_days (day integer, id integer, device integer) PARTITION BY LIST (day);
CREATE TABLE shape_guessed (LIKE shape_days) PARTITION BY LIST (day);
CREATE TABLE shape_empty (LIKE shape_days) PARTITION BY LIST (day);
SELECT format('CREATE UNLOGGED TABLE %1$s_%2$s PARTITION OF %1$s FOR VALUES IN (%2$s)', parent, day)
FROM unnest('{shape_days,shape_guessed,shape_empty}'::text[]) parent, generate_series(0, 199) day \gexec
INSERT INTO shape_days SELECT i / 1000, i, i % 1000 FROM generate_series(0, 199999) i;
INSERT INTO shape_guessed TABLE shape_days;
INSERT INTO shape_empty SELECT 0, i, i FROM generate_series(1, 100) i;
CREATE INDEX ON shape_guessed (id);
SELECT format('CREATE INDEX ON %s USING bloomfilter (%s)', parent, key)
FROM unnest('{shape_days,shape_guessed,shape_empty}'::text[]) parent, unnest('{id,device}'::text[]) key \gexec
SELECT 'VACUUM (ANALYZE) ' || relname FROM pg_class
WHERE relname LIKE 'shape\_%' AND (relkind = 'r' OR relname IN ('shape_days', 'shape_empty')) \gexec

-- The seconds for one run, as the mean of those in a fiftieth of a second.  A generic plan is made beforehand.
CREATE FUNCTION pg_temp.seconds(query text, argument text, skipping text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    started timestamptz;
    elapsed interval;
    runs integer := 0;
BEGIN
    PERFORM set_config('bloomfilter.enable_skipping', skipping, true);
    IF argument IS NOT NULL THEN
        SET LOCAL plan_cache_mode = force_generic_plan;
        EXECUTE 'PREPARE shape AS ' || query;
        query := format('EXECUTE shape (%s)', argument);
        EXECUTE query;
    END IF;
    started := clock_timestamp();
    WHILE runs = 0 OR clock_timestamp() < started + interval '20 ms' LOOP
        EXECUTE query;
        runs := runs + 1;
    END LOOP;
    elapsed := clock_timestamp() - started;
    IF argument IS NOT NULL THEN DEALLOCATE shape; END IF;
    RETURN extract(epoch FROM elapsed) / runs;
END $$;

CREATE FUNCTION pg_temp.list(first integer, last integer) RETURNS text
RETURN (SELECT string_agg(i::text, ',') FROM generate_series(first, last) i);

CREATE TEMPORARY TABLE shapes (label text, query text, argument text);
INSERT INTO shapes VALUES
    ('EXISTS under OR, 200 partitions', 'SELECT count(*) FROM shape_many m WHERE id < 0 OR EXISTS (SELECT FROM shape_days WHERE id = m.id)', NULL),
    ('EXISTS as a column', 'SELECT sum(x::int) FROM (SELECT EXISTS (SELECT FROM shape_days WHERE id = m.id) x FROM shape_many m OFFSET 0) s', NULL),
    ('EXISTS as a column, 800 rows', 'SELECT sum(x::int) FROM (SELECT EXISTS (SELECT FROM shape_days WHERE id = l.id) x FROM shape_lines l OFFSET 0) s', NULL),
    ('a long list in a join', format('SELECT count(sku) FROM shape_lines l LEFT JOIN shape_items i ON i.id = l.id AND sku IN (%s, 42)', pg_temp.list(10001, 11000)), NULL),
    ('a long list in a subquery', format('SELECT count((SELECT id FROM shape_items WHERE id = l.id AND sku IN (%s, 42))) FROM shape_lines l', pg_temp.list(10001, 11000)), NULL),
    ('a long array, empty partitions', 'SELECT count(*) FROM shape_empty WHERE id = ANY ($1)', format('''{%s}''', pg_temp.list(1, 20000))),
    ('an absent key, with workers', 'SELECT * FROM shape_items WHERE code = ''none''', NULL),
    ('a present key, with workers', 'SELECT * FROM shape_items WHERE code = md5(''7'')', NULL),
    ('a primary key, planned each time', 'SELECT * FROM shape_items WHERE id = 7', NULL),
    ('a primary key, generic plan', 'SELECT * FROM shape_items WHERE id = $1', '7'),
    ('20 rows, planned each time', 'SELECT * FROM shape_tiny WHERE id = 7', NULL),
    ('20 rows, generic plan', 'SELECT * FROM shape_tiny WHERE id = $1', '7'),
    ('20 rows for each outer row', 'SELECT count((SELECT id FROM shape_tiny WHERE id = m.id % 20 + 1)) FROM shape_many m', NULL),
    ('a primary key for each outer row', 'SELECT count((SELECT sku FROM shape_items WHERE id = m.id)) FROM shape_many m', NULL),
    ('a nested loop, all present', 'SELECT count(sku) FROM shape_lines JOIN shape_items USING (id)', NULL),
    ('a list whose last key is present', format('SELECT count(sku) FROM shape_items WHERE id IN (%s, 7)', pg_temp.list(-50, -1)), NULL),
    ('300 alternatives', 'SELECT count(*) FROM shape_tiny WHERE id = ' || replace(pg_temp.list(-298, 1), ',', ' OR id = '), NULL),
    ('a key in every partition', 'SELECT count(*) FROM shape_days WHERE device = 7', NULL),
    ('the same, generic plan', 'SELECT count(*) FROM shape_days WHERE device = $1', '7'),
    ('the same, no statistics', 'SELECT count(*) FROM shape_guessed WHERE device = $1', '7'),
    ('the same, LIMIT 1', 'SELECT * FROM shape_days WHERE device = $1 LIMIT 1', '7'),
    ('the same, from a join', 'SELECT count(*) FROM shape_tiny t JOIN shape_days d ON d.device = t.id', NULL),
    ('a list, each in its partition', format('SELECT count(*) FROM shape_days WHERE id IN (%s000)', replace(pg_temp.list(1, 199), ',', '000,')), NULL),
    ('a key in one partition', 'SELECT count(*) FROM shape_days WHERE id = 7', NULL),
    ('the same, with btrees', 'SELECT count(*) FROM shape_guessed WHERE id = $1', '7'),
    ('a key from a subquery', 'SELECT count(*) FROM shape_days WHERE id = (SELECT min(id) FROM shape_few)', NULL),
    ('either of two columns', 'SELECT count(*) FROM shape_days WHERE id = 7 OR device = -1', NULL),
    ('a join to 5 rows', 'SELECT count(*) FROM shape_few JOIN shape_days USING (id)', NULL),
    ('the same, with btrees', 'SELECT count(*) FROM shape_few JOIN shape_guessed USING (id)', NULL),
    ('a join to 800 rows, with btrees', 'SELECT count(*) FROM shape_lines JOIN shape_guessed USING (id)', NULL),
    ('a join to 30,000 rows, estimated as 1', 'SELECT count(*) FROM shape_many m JOIN shape_days d USING (id) WHERE m.id % 13 = 0 AND m.id % 1 = 0', NULL),
    ('no key at all', 'SELECT count(*) FROM shape_days WHERE id % 7 = 1', NULL);

SELECT format($$SELECT bench.report(%L, min(pg_temp.seconds(%L, %L, 'on')), min(pg_temp.seconds(%2$L, %3$L, 'off')), '<= 1.2', 1)
                FROM generate_series(1, 7)$$, label, query, argument)
FROM shapes \gexec

DROP TABLE shape_items, shape_tiny, shape_lines, shape_many, shape_few, shape_days, shape_guessed, shape_empty;
