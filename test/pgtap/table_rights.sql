-- The functions of filter tables need the rights that the same work would in SQL.
SELECT plan(17);
SET client_min_messages = warning;
CREATE ROLE table_user;
SELECT bloom_table_add(bloom_table_create('seen', 'integer'), 1) AS added \gset

-- Which of the functions the user may call after a change, which is then undone.
CREATE FUNCTION allowed_after(change text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    call text;
    allowed text[] := '{}';
BEGIN
    EXECUTE change;
    SET LOCAL ROLE table_user;
    FOREACH call IN ARRAY ARRAY['might_contain($1, 1)', 'might_contain_each($1, ARRAY[1])', 'info($1)',
                                'add($1, 1)', 'add_each($1, ARRAY[2])'] LOOP
        BEGIN
            EXECUTE 'SELECT bloom_table_' || call USING 'seen'::regclass;
            allowed := allowed || left(call, 1);
        EXCEPTION WHEN insufficient_privilege THEN
        END;
    END LOOP;
    RAISE assert_failure;
EXCEPTION WHEN assert_failure THEN
    RETURN CASE array_to_string(allowed, '') WHEN '' THEN 'nothing' WHEN 'mmi' THEN 'reading' WHEN 'mmiaa' THEN 'all' END;
END $$;

SELECT is(allowed_after(format('GRANT %s ON seen TO table_user', rights)), allowed, rights || ' allows ' || allowed)
FROM (VALUES ('DELETE', 'nothing'), ('INSERT, UPDATE', 'nothing'), ('SELECT (id)', 'nothing'), ('SELECT (fingerprints)', 'nothing'),
             ('SELECT', 'reading'), ('SELECT (id, fingerprints)', 'reading'), ('SELECT, INSERT', 'reading'),
             ('SELECT, UPDATE', 'reading'), ('SELECT, INSERT, UPDATE (id)', 'reading'), ('SELECT, UPDATE, INSERT (id)', 'reading'),
             ('SELECT, INSERT, UPDATE', 'all'),
             ('SELECT, INSERT (id, fingerprints), UPDATE (fingerprints)', 'all')) grants (rights, allowed);

ALTER TABLE seen ENABLE ROW LEVEL SECURITY;
SELECT is(allowed_after(change), allowed, format('under row security, %s allows %s', change, allowed))
FROM (VALUES ('GRANT ALL ON seen TO table_user; CREATE POLICY p ON seen USING (true)', 'nothing'),
             ('ALTER TABLE seen OWNER TO table_user', 'all'),
             ('ALTER TABLE seen OWNER TO table_user, FORCE ROW LEVEL SECURITY', 'nothing')) changes (change, allowed);

SELECT throws_ok($$SET LOCAL ROLE table_user; SELECT bloom_table_create('public.mine', 'text')$$, '42501', NULL,
                 'making one needs the right to create a table');
SELECT throws_ok('SET LOCAL ROLE table_user; SET bloomfilter.debug_clock = 1', '42501', NULL, 'a user cannot set the clock');
DROP ROLE table_user;
