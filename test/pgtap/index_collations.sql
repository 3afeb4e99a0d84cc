-- bloom_index_contains takes any string key for a string column of any collation.
SELECT plan(97);

CREATE TYPE labelled AS (n integer, label name COLLATE "POSIX");

CREATE FUNCTION answers(column_type text, collation_name text, key_type text) RETURNS boolean[]
LANGUAGE plpgsql AS $$
DECLARE
    answers boolean[];
BEGIN
    EXECUTE format('CREATE TEMPORARY TABLE t (key %s COLLATE %I)', column_type, collation_name);
    CREATE INDEX ON t USING bloomfilter (key) WITH (capacity = 1);
    -- The filter keeps the deleted key, so only the query of the table can rule it out.
    INSERT INTO t VALUES ('kept'), ('gone');
    DELETE FROM t WHERE key::text = 'gone';
    EXECUTE format($q$SELECT ARRAY[bloom_index_contains('t', 'kept'::%1$s), bloom_index_contains('t', 'gone'::%1$s)]$q$,
                   key_type) INTO answers;
    DROP TABLE t;
    RETURN answers;
END $$;

SELECT is(answers(column_type, collation_name, key_type), '{t,f}',
          format('%s key, %s column with collation %s', key_type, column_type, collation_name))
FROM unnest('{name,text,varchar,char(6)}'::text[]) column_type,
     unnest('{default,C,POSIX,ucs_basic}'::text[]) collation_name,
     unnest(ARRAY['name', 'name COLLATE "POSIX"', 'text', 'varchar', 'char(5)', 'citext']) key_type;

CREATE TABLE nested (key labelled);
CREATE INDEX ON nested USING bloomfilter (key) WITH (capacity = 1);
INSERT INTO nested VALUES ((1, 'kept')), ((1, 'gone'));
DELETE FROM nested WHERE (key).label::text = 'gone';
SELECT is(ARRAY[bloom_index_contains('nested', ROW(1, 'kept'::name)), bloom_index_contains('nested', ROW(1, 'gone'::name))],
          '{t,f}', 'a name in a composite column');
