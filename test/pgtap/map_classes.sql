-- The operator classes of a map, ours and those that users define, and who may inspect it.
SELECT plan(28);
\ir map_compare.psql

CREATE VIEW classes AS SELECT c.oid, opcname FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE amname = 'bloommap';
SELECT ok(bool_and(amvalidate(oid)) AND count(*) > 30, 'our classes are valid') FROM classes;

CREATE OPERATOR CLASS citext_ops DEFAULT FOR TYPE citext USING bloommap AS OPERATOR 1 =;
SELECT ok(amvalidate(oid), 'a class needs only its equality') FROM classes WHERE opcname = 'citext_ops';

CREATE DOMAIN email AS citext;
CREATE TABLE users (id serial, name citext, mail email, aliases citext[], pad padding) WITH (fillfactor = 10);
PREPARE fill AS
INSERT INTO users (name, mail, aliases) SELECT s, s, ARRAY[s] FROM unnest('{ann,Ann,ANN,"ann ",bob,é,É,"",NULL}'::text[]) s;
EXECUTE fill;
CREATE INDEX ON users USING bloommap (name, mail, aliases);
EXECUTE fill;
SELECT agrees(each_probe('users', condition), 'citext: ' || condition, 64)
FROM unnest(ARRAY['t.name = p.name', 't.mail = p.name', 't.name = ANY (p.aliases)', 't.aliases && p.aliases']) condition;
SELECT agrees($$SELECT id FROM users WHERE name = 'aNN'$$, 'citext with a literal', 6);

-- An equality of one's own on a built-in type is hashed as its hash class says.
CREATE FUNCTION same_size(int, int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE STRICT AS 'BEGIN RETURN abs($1) = abs($2); END';
CREATE FUNCTION hash_size(int) RETURNS int LANGUAGE sql IMMUTABLE STRICT AS 'SELECT pg_catalog.hashint4(abs($1))';
CREATE OPERATOR |=| (LEFTARG = int, RIGHTARG = int, FUNCTION = same_size);
CREATE OPERATOR CLASS size_ops FOR TYPE int USING bloommap AS OPERATOR 1 |=|;
CREATE TABLE numbers (id int, label text, at timestamptz, pad padding) WITH (fillfactor = 10);
INSERT INTO numbers SELECT i, i, timestamptz '2000-01-01 00:00+00' + i * interval '1 hour' FROM generate_series(-10, 10) i;
SELECT throws_ok('CREATE INDEX ON numbers USING bloommap (id size_ops)', '42883',
                 'could not identify a hash function for type integer', 'an equality needs a hash class');
CREATE OPERATOR CLASS size_ops FOR TYPE int USING hash AS OPERATOR 1 |=|, FUNCTION 1 hash_size;
CREATE INDEX sizes ON numbers USING bloommap (id size_ops);
SELECT agrees(each_probe('numbers', 't.id |=| p.id'), 'and is then searched by it', 41);

-- Wrong classes give an error or all pages, and amvalidate names them.
CREATE OPERATOR CLASS like_ops FOR TYPE text USING bloommap AS OPERATOR 1 ~~;
CREATE OPERATOR CLASS less_ops FOR TYPE int USING bloommap AS OPERATOR 1 <;
CREATE OPERATOR CLASS no_equality_ops FOR TYPE int USING bloommap AS OPERATOR 2 =;
SELECT throws_ok(format('CREATE INDEX ON numbers USING bloommap (%s)', key), '42883', NULL, 'refused: ' || key)
FROM unnest('{label like_ops,id less_ops,id no_equality_ops}'::text[]) key;

CREATE OPERATOR CLASS extra_ops FOR TYPE int USING bloommap AS OPERATOR 1 =, OPERATOR 2 <;
CREATE INDEX ON numbers USING bloommap (id extra_ops);
SELECT agrees(each_probe('numbers', 't.id < p.id'), 'an operator with a wrong number');

-- These two types are equal with other bytes, by the time zone.
SET timezone = 'Asia/Tokyo';
ALTER OPERATOR FAMILY timestamptz_ops USING bloommap ADD OPERATOR 1 = (timestamptz, timestamp);
CREATE INDEX ON numbers USING bloommap (at);
SELECT agrees(each_probe('numbers', 't.at = p.at::timestamp'), 'an equality across types that has no hash');

-- A client always gets amvalidate's INFO messages.
CREATE TABLE verdicts (name name, is_valid boolean);
\setenv PGDATABASE :DBNAME
\! psql -X -q -c "INSERT INTO verdicts SELECT opcname, amvalidate(oid) FROM classes" 2>/dev/null
SELECT set_eq('SELECT name::text FROM verdicts WHERE NOT is_valid',
              ARRAY['like_ops', 'less_ops', 'no_equality_ops', 'extra_ops', 'timestamptz_ops'], 'amvalidate finds them');

-- Parts that cannot be hashed are refused at once, even if the table is empty.
CREATE TYPE priced AS (price money);
CREATE TYPE money_range AS RANGE (subtype = money);
CREATE TABLE unhashable (a money[], b priced, c priced[], d money_range, e money_multirange, f json[], g varbit[]);
SELECT throws_ok(format('CREATE INDEX ON unhashable USING bloommap (%s)', attname), '42883', NULL,
                 'refused: ' || atttypid::regtype)
FROM pg_attribute WHERE attrelid = 'unhashable'::regclass AND attnum > 0;

CREATE ROLE map_user;
CREATE FUNCTION info_as_user() RETURNS text LANGUAGE plpgsql SET role = map_user AS $$
BEGIN
    RETURN (bloom_map_info('sizes')).entries;
EXCEPTION WHEN insufficient_privilege THEN
    RETURN SQLERRM;
END $$;
SELECT is(info_as_user(), 'permission denied for bloommap index "sizes"', 'a stranger may not inspect a map');
GRANT SELECT (id), INSERT, UPDATE, DELETE ON numbers TO map_user;
SELECT is(info_as_user(), 'permission denied for bloommap index "sizes"', 'nor a writer who can read one column');
GRANT pg_monitor TO map_user;
SELECT is(info_as_user(), '21', 'a monitor may');
REVOKE pg_monitor FROM map_user;
GRANT SELECT ON numbers TO map_user;
SELECT is(info_as_user(), '21', 'and a reader of the table');

-- Equality on integers is leakproof, so the index serves under a policy.  So it does for the policy itself.
CREATE TABLE shared (id int, owners name[], pad padding) WITH (fillfactor = 10);
INSERT INTO shared SELECT i / 2, CASE WHEN i % 2 = 0 THEN '{map_user,x}' ELSE '{x}' END::name[] FROM generate_series(1, 40) i;
CREATE INDEX ON shared USING bloommap (id, owners);
ALTER TABLE shared ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON shared USING (owners @> ARRAY[current_user]);
GRANT SELECT ON shared TO map_user;
SET ROLE map_user;
SELECT compare('SELECT id FROM shared WHERE id IN (3, 4)') AS by_key, compare('SELECT id FROM shared') AS by_policy \gset
RESET ROLE;
SELECT is(:'by_key'::text, '(,2,2)', 'row security hides rows that the map finds');
SELECT is(:'by_policy'::text, '(,20,20)', 'a policy can use the map');
DROP OWNED BY map_user;
DROP ROLE map_user;
