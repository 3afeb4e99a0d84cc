-- Whoever may not read the keys learns nothing of them from an index.
SELECT plan(34);
SET client_min_messages = warning;
CREATE ROLE index_reader;
CREATE ROLE index_group;
CREATE SCHEMA private;
CREATE TABLE private.t (key integer, other integer, flag boolean, unread text) PARTITION BY LIST (flag);
CREATE TABLE private.part PARTITION OF private.t DEFAULT;
INSERT INTO private.t VALUES (1, 0, true);
CREATE INDEX t_key ON private.t USING bloomfilter ((key + other)) WHERE flag;
SELECT 'private.t_key'::regclass::oid AS index, 'private.part_expr_idx'::regclass::oid AS part_index \gset

-- How each way to read the index ends for the reader.
CREATE FUNCTION outcomes(index oid) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    call text;
    seen text[];
    listed boolean;
BEGIN
    SET LOCAL ROLE index_reader;
    FOREACH call IN ARRAY ARRAY['might_contain($1, 1)', 'might_contain_each($1, ARRAY[1])', 'contains($1, 1)',
                                'contains($1, 2)', 'info($1)', 'snapshot($1)'] LOOP
        BEGIN
            EXECUTE 'SELECT bloom_index_' || call USING index;
            seen := seen || 'allowed'::text;
        EXCEPTION WHEN insufficient_privilege THEN
            seen := seen || 'denied'::text;
        END;
    END LOOP;
    listed := EXISTS (SELECT FROM bloom_indexes WHERE index_name = index) OR
              EXISTS (SELECT FROM bloom_index_upkeep(index));
    RESET ROLE;
    RETURN ARRAY(SELECT DISTINCT unnest(seen || CASE WHEN listed THEN 'allowed' ELSE 'denied' END));
END $$;

SELECT ok(bloom_index_contains(:index, 1), 'the owner has probed first');
GRANT SELECT ON private.t TO index_reader;
SELECT is(outcomes(:index), '{denied}', 'without USAGE on the schema');
GRANT USAGE ON SCHEMA private TO index_reader;
SELECT is(outcomes(:index), '{allowed}', 'with SELECT on the table');
SELECT is(outcomes(:part_index), '{denied}', 'which is not SELECT on a partition');
REVOKE SELECT ON private.t FROM index_reader;
GRANT INSERT, UPDATE, DELETE ON private.t TO index_reader;
SELECT is(outcomes(:index), '{denied}', 'with every other right');
GRANT SELECT (key, flag) ON private.t TO index_reader;
SELECT is(outcomes(:index), '{denied}', 'without a column of the expression');
GRANT SELECT (other) ON private.t TO index_reader;
SELECT is(outcomes(:index), '{allowed}', 'with just the columns that it reads');
REVOKE SELECT (flag) ON private.t FROM index_reader;
SELECT is(outcomes(:index), '{denied}', 'without the predicate''s column');

GRANT SELECT ON private.t TO index_group;
GRANT index_group TO index_reader;
SELECT is(outcomes(:index), '{allowed}', 'through a group');
REVOKE index_group FROM index_reader;
SELECT is(outcomes(:index), '{denied}', 'after leaving it');

GRANT SELECT ON private.t TO index_reader;
ALTER TABLE private.t ENABLE ROW LEVEL SECURITY;
CREATE POLICY every_row ON private.t USING (true);
SELECT is(outcomes(:index), '{denied}', 'under row security');
ALTER ROLE index_reader BYPASSRLS;
SELECT is(outcomes(:index), '{allowed}', 'with BYPASSRLS');
ALTER ROLE index_reader NOBYPASSRLS;
ALTER TABLE private.t OWNER TO index_reader;
SELECT is(outcomes(:index), '{allowed}', 'as the owner');
ALTER TABLE private.t FORCE ROW LEVEL SECURITY;
SELECT is(outcomes(:index), '{denied}', 'as an owner on whom it is forced');

-- One expression that runs for two users in a transaction.
CREATE FUNCTION probe(index regclass) RETURNS boolean LANGUAGE plpgsql AS
    'BEGIN RETURN bloom_index_might_contain(index, 1); END';
SELECT ok(probe(:index), 'a function for one user');
SET ROLE index_reader;
SELECT throws_ok(format('SELECT probe(%s)', :index), '42501', NULL, 'and then for another');
RESET ROLE;

CREATE TABLE whole (a integer, b integer);
CREATE INDEX whole_row ON whole USING bloomfilter ((whole));
GRANT SELECT (a) ON whole TO index_reader;
SET ROLE index_reader;
SELECT throws_ok($$SELECT bloom_index_might_contain('whole_row', (1, 2))$$, '42501', NULL, 'a whole row takes every column');
RESET ROLE;

SELECT throws_ok(call, '42501', 'bloom_index_gate cannot be called', 'the gate is closed to ' || call)
FROM unnest(ARRAY[format('SELECT bloom_index_gate(%s, 1)', :part_index),
                  format('SELECT * FROM bloom_index_gate(%s, VARIADIC ARRAY[1])', :part_index)]) call;

-- The table's name gives no more than the index's.
SELECT 'private.t'::regclass::oid AS tab \gset
SELECT is(outcomes(:tab), '{denied}', 'by the table, under row security');
ALTER TABLE private.t DISABLE ROW LEVEL SECURITY, OWNER TO CURRENT_USER;
SELECT is(outcomes(:tab), '{denied}', 'by the table, without SELECT');
GRANT SELECT (key, other, flag) ON private.t TO index_reader;
SELECT is(outcomes(:tab), '{allowed}', 'by the table, with the columns that its index reads');

-- A monitor has no right to the schema or the table.
CREATE ROLE index_monitor IN ROLE pg_monitor;
ALTER TABLE private.t ENABLE ROW LEVEL SECURITY;
CREATE TABLE figures AS TABLE bloom_indexes;
GRANT SELECT ON figures TO index_monitor;
SELECT is(count(*), 3::bigint, 'the owner sees every index') FROM figures;
SET ROLE index_monitor;
SELECT bag_eq('TABLE bloom_indexes', 'TABLE figures', 'and so does a monitor');
SELECT is((bloom_index_info(:index)).estimated_keys, 1::bigint, 'who may ask for the figures of one');
SELECT throws_ok(format('SELECT bloom_index_' || call, named), '42501', NULL, 'but not for ' || call)
FROM unnest(ARRAY['might_contain(%s, 1)', 'might_contain_each(%s, ARRAY[1])', 'contains(%s, 1)', 'snapshot(%s)']) call,
     unnest(ARRAY[:index, :tab]) named;
RESET ROLE;
REVOKE pg_monitor FROM index_monitor;
SET ROLE index_monitor;
SELECT is_empty('TABLE bloom_indexes', 'a former monitor sees none');
RESET ROLE;

-- Roles outlast the database.
DROP OWNED BY index_reader, index_group, index_monitor CASCADE;
DROP ROLE index_reader, index_group, index_monitor;
