-- Random joins give the same rows with join filters and without, and the filters remove rows in every kind of plan.
SELECT plan(11);
\ir join_compare.psql
SELECT setseed(0.14) \gset

CREATE TABLE indexed AS SELECT id, scatter(id, 7, 1500)::int8 AS a, scatter(id, 8, 1500)::int2 AS b FROM generate_series(1, 2000) id;
CREATE INDEX ON indexed (id);
CREATE INDEX ON indexed (b, a, id);

-- Each partition has its columns elsewhere, and the oldest rows have no `b` on their pages.
CREATE TABLE parts (id int, a int) PARTITION BY RANGE (a);
CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (0) TO (500);
CREATE TABLE parts_turned (a int, id int);
CREATE TABLE parts_rest (gone text, id int, also_gone int, a int);
ALTER TABLE parts_rest DROP gone, DROP also_gone;
ALTER TABLE parts ATTACH PARTITION parts_turned FOR VALUES FROM (500) TO (1000);
ALTER TABLE parts ATTACH PARTITION parts_rest DEFAULT;
INSERT INTO parts SELECT id, scatter(id, 9, 1500) FROM generate_series(1, 20) id;
ALTER TABLE parts ADD b int DEFAULT 0;
INSERT INTO parts SELECT id, scatter(id, 9, 1500), scatter(id, 10, 1500) FROM generate_series(21, 1500) id;
CREATE INDEX ON parts (id);

CREATE TABLE twin (b int, a int, id int) PARTITION BY RANGE (a);
CREATE TABLE twin_low PARTITION OF twin FOR VALUES FROM (0) TO (500);
CREATE TABLE twin_middle PARTITION OF twin FOR VALUES FROM (500) TO (1000);
CREATE TABLE twin_rest PARTITION OF twin DEFAULT;
INSERT INTO twin SELECT b, a, id FROM parts WHERE id % 7 = 0;
VACUUM ANALYZE indexed, parts, twin;

CREATE FUNCTION one_of(VARIADIC choices text[]) RETURNS text LANGUAGE sql AS
    'SELECT choices[1 + floor(random() * cardinality(choices))::int]';
CREATE FUNCTION late(number int) RETURNS int LANGUAGE plpgsql STABLE PARALLEL SAFE AS 'BEGIN RETURN number; END';

-- Every source and every join has the columns id, a and b.
CREATE FUNCTION random_source() RETURNS text LANGUAGE sql AS $$
    SELECT replace(CASE WHEN random() < 0.55 THEN '@' ELSE one_of(
        '(SELECT id, a, b FROM @ WHERE id % 3 > 0)',
        '(SELECT id, a, b FROM @ WHERE b < 700)',
        '(SELECT id, b AS a, a AS b FROM @ OFFSET 0)',
        '(SELECT id, coalesce(a, b) AS a, b + 1 AS b FROM @)',
        '(SELECT id, a, b FROM indexed WHERE id < 900)',
        '(SELECT id, a, b FROM indexed WHERE b < 500)',
        '(SELECT id, a, b FROM parts WHERE a BETWEEN 0 AND late(900))',
        '(SELECT id, a, b FROM @ UNION ALL SELECT id, b, a FROM medium)',
        '(SELECT id, a, b FROM @ UNION ALL SELECT id, 0, NULL FROM small WHERE id < 3)',
        '(SELECT id, a, b FROM @ EXCEPT SELECT id, a, b FROM twin)',
        '(SELECT id, a, b FROM @ ORDER BY id LIMIT 300)',
        '(SELECT id, a, b FROM @ ORDER BY id OFFSET 0)',
        '(SELECT rank() OVER (ORDER BY id) AS id, a, b FROM @)',
        '(SELECT count(*) AS id, a, max(b) AS b FROM @ GROUP BY a)',
        '(SELECT count(*) AS id, a, b FROM @ GROUP BY GROUPING SETS (a, b))',
        '(SELECT DISTINCT ON (b) id, a, b FROM @ ORDER BY b, id)',
        '(SELECT id, a, generate_series(b, b + 1) AS b FROM @)',
        '(WITH kept AS MATERIALIZED (SELECT id, a, b FROM @) SELECT * FROM kept)') END,
        '@', one_of('large', 'large', 'medium', 'medium', 'small', 'small', 'indexed', 'parts', 'twin'))
$$;

-- Only one side turns NULL into a key, or the joins would be huge.
CREATE FUNCTION random_condition() RETURNS text LANGUAGE sql AS $$
    SELECT one_of('x.a = y.a', 'x.a = y.a', 'x.a = y.b', 'x.b = y.a', 'x.b = y.b', 'x.id = y.a', 'x.a = y.id',
                  'coalesce(x.a, 0) = y.a', 'x.b = coalesce(y.b, 0)', 'x.a + 1 = y.b', 'x.a::text = y.a::text',
                  'CASE WHEN x.a IS NULL THEN x.id ELSE x.b END = y.a', 'nullif(x.a, 0)::float8 = y.b',
                  'x.a = y.a AND x.id < y.b', 'x.a = y.a AND x.b = y.b', 'x.a = y.b AND (x.id < 500) = (y.id < 50)',
                  'x.a = y.a AND x.id % 2 = y.id % 2')
$$;

CREATE FUNCTION random_join(tables int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    on_left int := 1 + floor(random() * (tables - 1));
    template text;
BEGIN
    IF tables = 1 THEN
        RETURN random_source();
    END IF;
    template := CASE WHEN random() < 0.7
        THEN format('SELECT x.id + coalesce(y.id, 0) AS id, %s AS a, %s AS b FROM %%s x %s JOIN %%s y ON %%s',
                    one_of('x.a', 'y.a', 'x.b'), one_of('x.b', 'y.b', 'coalesce(y.b, x.b)'),
                    one_of('INNER', 'INNER', 'LEFT', 'LEFT', 'RIGHT', 'FULL'))
        ELSE 'SELECT id, a, b FROM %s x WHERE ' || one_of(
            'EXISTS (SELECT FROM %s y WHERE %s)', 'EXISTS (SELECT FROM %s y WHERE %s)',
            'NOT EXISTS (SELECT FROM %s y WHERE %s)', 'NOT EXISTS (SELECT FROM %s y WHERE %s)',
            'a NOT IN (SELECT y.b FROM %s y JOIN small z ON y.a = z.a' || one_of(')', ' WHERE y.b IS NOT NULL)')) END;
    RETURN '(' || format(template, random_join(on_left), random_join(tables - on_left), random_condition()) || ')';
END $$;

CREATE TABLE results (round text, problem text, has_rows boolean, feats text[]);

CREATE FUNCTION random_joins(name text, count int, settings text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    query text;
    varied text;
BEGIN
    FOR i IN 1..count LOOP
        query := format('SELECT * FROM %s j', random_join(2 + i % 3));
        varied := concat_ws(' ', settings, one_of('', '', 'bloomfilter.enable_batch_scan=off'),
                            one_of('', 'join_collapse_limit=8'), one_of('', 'enable_partitionwise_join=on'));
        INSERT INTO results SELECT name, problem, has_rows, feats_of(plan) FROM compare(query, varied);
    END LOOP;
    RETURN is((SELECT min(problem) FROM results WHERE round = name), NULL, name || ': the same rows');
END $$;

CREATE FUNCTION covered(name text, wanted text) RETURNS text LANGUAGE sql AS $$
    SELECT is(lacking(wanted, ARRAY(SELECT DISTINCT unnest(feats) FROM results WHERE round = name AND has_rows)), NULL,
              name || ': rows were removed by ' || wanted)
$$;

SELECT random_joins('hash joins', 250, '');
SELECT covered('hash joins', wanted) FROM (VALUES
    ('forward Inner, forward Semi, forward Right'), ('backward Inner, backward Left, backward Anti'),
    ('Bloom Scan, Bloom Probe, several keys, several filters'),
    ('through Hash Join, forward through Hash, through Append, through Subquery Scan, pruned')) v (wanted);

SELECT random_joins('any plan', 80, 'enable_mergejoin=on enable_nestloop=on random_page_cost=1');
SELECT covered('any plan', 'forward, backward');

SELECT random_joins('little memory', 60, :'tiny');
SELECT covered('little memory', 'forward spilled, backward spilled');

SELECT random_joins('parallel', 40, :'parallel');
SELECT covered('parallel', 'forward Parallel Hash, backward Parallel Hash');
