-- Under row security and behind a security barrier, filters change no result, and EXPLAIN tells nothing of hidden rows.
SELECT plan(41);
\ir join_compare.psql

-- The rows with odd keys are hidden.  The policy is one that a first pass could not test.
CREATE FUNCTION is_shown(key int) RETURNS boolean LANGUAGE plpgsql STABLE AS 'BEGIN RETURN key % 2 = 0; END';
CREATE TABLE plain AS SELECT id, id % 100 AS key FROM generate_series(1, 2000) id;
CREATE TABLE guarded AS TABLE plain;
CREATE TABLE guarded_parts (LIKE plain) PARTITION BY HASH (id);
CREATE TABLE guarded_0 PARTITION OF guarded_parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE guarded_1 PARTITION OF guarded_parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO guarded_parts TABLE plain;
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
ALTER TABLE guarded_parts ENABLE ROW LEVEL SECURITY;
CREATE POLICY shown ON guarded USING (is_shown(key));
CREATE POLICY shown ON guarded_parts USING (is_shown(key));

CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM plain WHERE is_shown(key);
CREATE VIEW over_barrier AS TABLE barrier;

-- The policy applies to this view's owner, and not to the superuser who reads it.
CREATE ROLE join_reader;
CREATE VIEW readers_view AS TABLE guarded;
ALTER VIEW readers_view OWNER TO join_reader;

-- Each has two keys that are shown.  The rest are those of hidden rows, or of no row.
CREATE TABLE hits AS SELECT unnest('{2,4,1,3,5,7}'::int[]) AS guess;
CREATE TABLE misses AS SELECT unnest('{2,4,101,103,105,107}'::int[]) AS guess;
ANALYZE plain, guarded, guarded_parts, hits, misses;
GRANT ALL ON ALL TABLES IN SCHEMA public TO join_reader;

-- The statement is taken back.
CREATE FUNCTION counts_of(statement text, settings text, OUT counts text) LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    plan := plan_of(statement, settings);
    counts := concat(jsonb_path_query_array(plan, 'strict $.**."Actual Rows"'),
                     jsonb_path_query_array(plan, 'strict $.**."Rows Removed by Filter"'),
                     jsonb_path_query_array(plan, 'strict $.**."Rows Probed"'),
                     jsonb_path_query_array(plan, 'strict $.**."Rows Removed"'));
    RAISE SQLSTATE 'BF000';
EXCEPTION WHEN SQLSTATE 'BF000' THEN
END $$;

CREATE TABLE sources (source text, settings text);
INSERT INTO sources VALUES
    ('guarded', 'role=join_reader'), ('guarded_parts', 'role=join_reader'), ('readers_view', ''),
    ('barrier', 'role=join_reader'), ('over_barrier', 'role=join_reader');

SELECT agrees('the rows of ' || source, CASE WHEN source !~ 'barrier' THEN 'forward, Bloom Probe' END,
              format('SELECT * FROM %s JOIN hits ON key = guess', source), settings)
FROM sources;

SELECT is(counts_of(format(statement, source, 'hits'), settings), counts_of(format(statement, source, 'misses'), settings),
          'the counts of ' || format(statement, source, 'guesses'))
FROM sources, (VALUES
    ('SELECT * FROM %s JOIN %s ON key = guess'),
    ('SELECT * FROM %s LEFT JOIN %s ON key = guess'),
    ('SELECT * FROM %s WHERE (SELECT bloom_agg(guess, 1e-6) FROM %s) @> key'),
    ('UPDATE %s SET id = id FROM %s WHERE key = guess'),
    ('DELETE FROM %s USING %s WHERE key = guess'),
    ('DELETE FROM %s WHERE (SELECT bloom_agg(guess, 1e-6) FROM %s) @> key'),
    ('WITH gone AS (DELETE FROM %s USING %s WHERE key = guess RETURNING id) TABLE gone')) v (statement);

SELECT isnt(counts_of('SELECT * FROM plain JOIN hits ON key = guess WHERE is_shown(key)', ''),
            counts_of('SELECT * FROM plain JOIN misses ON key = guess WHERE is_shown(key)', ''), 'a mere condition hides nothing from the counts');

DROP OWNED BY join_reader;
DROP ROLE join_reader;
