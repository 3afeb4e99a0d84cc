-- The extension as a database's owner installs it: no superuser, off the search path.
SELECT plan(6);
SET client_min_messages = warning;
DROP EXTENSION bloomfilter;
BEGIN;
CREATE EXTENSION bloom;
CREATE ROLE owner;
ALTER DATABASE pgtap OWNER TO owner;
SET ROLE owner;
CREATE SCHEMA "Filters";
CREATE FUNCTION "Filters".bloom_add(bytea, text) RETURNS int RETURN 1;
-- The script runs as a superuser, so it must not call these better matches.
CREATE FUNCTION "Filters".array_remove(text[], text) RETURNS text[] LANGUAGE plpgsql AS $$BEGIN RAISE 'called'; END$$;
CREATE FUNCTION "Filters".unnest(text[]) RETURNS SETOF text LANGUAGE plpgsql AS $$BEGIN RAISE 'called'; END$$;
CREATE FUNCTION "Filters".format(text, text, text) RETURNS text LANGUAGE plpgsql AS $$BEGIN RAISE 'called'; END$$;
CREATE FUNCTION "Filters".format(text, text, text, text) RETURNS text LANGUAGE plpgsql AS $$BEGIN RAISE 'called'; END$$;
CREATE FUNCTION "Filters".format(text, text, text, text, text) RETURNS text LANGUAGE plpgsql AS $$BEGIN RAISE 'called'; END$$;
SELECT lives_ok('CREATE EXTENSION bloomfilter SCHEMA "Filters"',
                'it installs beside contrib''s bloom, and calls no function that the owner has planted');

CREATE TABLE taken AS SELECT "Filters".bloom_agg(i) AS f FROM generate_series(1, 10000) i;
SELECT ok(f OPERATOR("Filters".@>) 7 AND "Filters".bloom_cardinality("Filters".bloom_add(f, 0)) > 9000 AND
          f::bytea::"Filters".bloom IS NOT NULL, 'it works off the search path')
FROM (SELECT DISTINCT f FROM taken) s;
RESET ROLE;

CREATE TEMP VIEW members AS
SELECT classid, objid FROM pg_depend JOIN pg_extension e ON e.oid = refobjid WHERE deptype = 'e' AND extname = 'bloomfilter';
SELECT is_empty($$
    SELECT pg_describe_object(classid, objid, 0) FROM members
    WHERE NOT EXISTS (SELECT FROM pg_description WHERE classoid = classid AND objoid = objid)
      AND NOT EXISTS (SELECT FROM pg_type WHERE oid = objid AND (typelem <> 0 OR typrelid <> 0))$$,
    'every object has a comment');
SELECT is_empty($$
    SELECT oid::regprocedure FROM pg_proc JOIN members ON objid = oid
    WHERE 'Filters.bloom' = ANY (SELECT replace(type::regtype::text, '"', '') FROM unnest(proargtypes) type)
      AND (provolatile <> 'i' OR proparallel <> 's')$$,
    'every function of a value is immutable and parallel safe');
SELECT is_empty('SELECT proname FROM pg_proc JOIN members ON objid = oid WHERE prosecdef OR proleakproof',
                'no function has its owner''s rights or claims to be leakproof');
SELECT lives_ok('DROP EXTENSION bloomfilter CASCADE', 'it can be dropped');

-- A role would outlive the database.
REASSIGN OWNED BY owner TO CURRENT_USER;
DROP ROLE owner;
COMMIT;
