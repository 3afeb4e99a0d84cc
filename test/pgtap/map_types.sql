-- A map finds equal values of every type that a hash index takes: alone, in arrays and in rows.
SELECT plan(98);
\ir map_compare.psql

CREATE TYPE mood AS ENUM ('sad', 'calm', 'glad');
ALTER TYPE mood ADD VALUE 'tense' BEFORE 'calm';
CREATE DOMAIN amount AS numeric CHECK (VALUE <> 13);
CREATE DOMAIN small_amount AS amount;
CREATE DOMAIN amounts AS amount[];
CREATE TYPE priced AS (label char(4), gone integer, price numeric, sizes float8[]);
ALTER TYPE priced DROP ATTRIBUTE gone;
CREATE DOMAIN checked_price AS priced;
CREATE TYPE floatrange AS RANGE (subtype = float8);
CREATE TYPE textrange AS RANGE (subtype = text, collation = "C");

-- Each list has values that differ, and where the type allows it, equal ones with other bytes.
CREATE TABLE samples (type regtype, texts text[]);
INSERT INTO samples
SELECT unnest(types::regtype[]), string_to_array(texts, '|') FROM (VALUES
    ('{int2}', '0|1|-1|32767|-32768'),
    ('{int4}', '0|1|-1|32767|-32768|65535|2147483647|-2147483648'),
    ('{int8}', '0|1|-1|-32768|2147483647|-2147483648|4294967295|4294967297|9223372036854775807|-9223372036854775808'),
    ('{float4,float8}', '0|-0|NaN|-NaN|Infinity|-Infinity|1|0.1|0.5|1e-40|16777217'),
    ('{numeric,amount,small_amount}', '0|0.00|-0|1|1.0|1.000000|1e4|10000.0|0.0001|0.00010|NaN|Infinity|-Infinity|-1|1e300'),
    ('{text,varchar,name,bpchar}', '|a|A|a | a|é|' || repeat('x', 63) || '|' || repeat('x', 64) || '|' || repeat('x', 300)),
    ('{bytea}', '|\x00|\x0000|a|a |' || repeat('x', 300)),
    ('{"\"char\""}', '|a|A|\377'),
    ('{bool}', 't|f'),
    ('{oid,xid,cid,regcollation,regconfig,regdictionary,regnamespace,regoper,regoperator,regproc,regprocedure,regrole,
       regtype}', '0|1|2147483648|4294967295'),
    ('{regclass}', 'pg_class|pg_type'),
    ('{xid8}', '0|1|4294967297|18446744073709551615'),
    ('{tid}', '(0,0)|(0,1)|(1,0)|(4294967295,65535)'),
    ('{pg_lsn}', '0/0|0/1|1/0|FFFFFFFF/FFFFFFFF'),
    ('{oidvector,int2vector}', '1|1 2|2 1|3 3 3'),
    ('{aclitem}', 'pg_monitor=r/pg_monitor|pg_monitor=rw/pg_monitor|pg_monitor=wr/pg_monitor|=r/pg_monitor'),
    ('{uuid}', '00000000000000000000000000000000|00000000000000000000000000000001|10000000000000000000000000000000'),
    ('{date,timestamp,timestamptz}', '2000-01-01|1999-12-31|2000-01-01 01:00+01|2000-01-01 00:00+00|4000-01-01 BC|infinity|-infinity'),
    ('{time,timetz}', '00:00+00|24:00+00|01:00+01|01:00+00|12:00:00.000001-08'),
    ('{interval}', '0|1 day -24 hours|1 mon|30 days|720 hours|1 year|360 days|-1 mon|-30 days|1 us|170000000 years'),
    ('{inet}', '10.0.0.1|10.0.0.1/32|10.0.0.1/8|10.0.0.0/8|::1|::ffff:10.0.0.1'),
    ('{cidr}', '10.0.0.1|10.0.0.0/8|10.0.0.0/16|::/0|0.0.0.0/0'),
    ('{macaddr,macaddr8}', '00:00:00:00:00:00|08:00:2b:01:02:03|08:00:2b:01:02:04'),
    ('{jsonb}', '1|1.0|"1"|null|true|[1]|[1.00]|{"a":1,"b":2}|{"b":2.0,"a":1}|[]|{}'),
    ('{int4range,int8range,numrange,floatrange,textrange}', 'empty|[1,1)|[1,3)|[1,2]|(0,3)|(,)|[1,)'),
    ('{numrange,floatrange}', '[0,1.0)|[-0,1.00)|[0,NaN]|[0,Infinity]|[0,)'),
    ('{daterange,tsrange,tstzrange}', 'empty|[2000-01-01,2000-01-03)|[2000-01-01,2000-01-02]|(,)|[-infinity,infinity]'),
    ('{int4multirange,int8multirange,nummultirange,floatmultirange}', '{}|{empty}|{[1,3)}|{[1,2),[2,3)}|{[1,2),[5,6)}'),
    ('{nummultirange}', '{[1.0,3.00)}'),
    ('{datemultirange,tsmultirange,tstzmultirange}', '{}|{(,)}|{(,2000-01-01),[2000-01-01,)}|{[2000-01-01,)}'),
    ('{mood}', 'sad|tense|calm|glad'),
    ('{amounts}', '{1}|{1.0}|{1,2}|{2,1}|{3,NULL}'),
    ('{priced,checked_price}', '(,,)|(a,1,{0})|("a ",1.0,{-0})|(a,1,)|(,1,{0})|(b,NaN,{NaN})')
) v (types, texts);

-- The catalog says what a hash index takes, so a new type in a new major fails here.
CREATE FUNCTION takes(method text, type regtype) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TEMPORARY TABLE trial (key %s); CREATE INDEX ON trial USING %s (key)', type, method);
    RAISE SQLSTATE 'UNDO0';
EXCEPTION
    WHEN SQLSTATE 'UNDO0' THEN RETURN true;
    WHEN undefined_object THEN RETURN false;
END $$;

CREATE TABLE hashable AS
SELECT oid::regtype AS type, typinput
FROM (SELECT * FROM pg_type WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype IN ('b', 'r', 'm')
                              AND typname NOT LIKE '\_%' OFFSET 0) built_in
WHERE takes('hash', oid);
SELECT cmp_ok(count(*), '>', 55::bigint, 'the catalog lists the types that a hash index takes') FROM hashable;
SELECT is_empty($$SELECT type FROM hashable WHERE NOT takes('bloommap', type)$$, 'a map takes each of them');
SELECT is_empty($$SELECT type FROM hashable WHERE type::text NOT LIKE 'pg\_%' EXCEPT SELECT type FROM samples$$,
                'each has samples, but for those that only the server can make');
SELECT is_empty($$
    SELECT amopopr::regoperator FROM pg_amop
    WHERE amopmethod = (SELECT oid FROM pg_am WHERE amname = 'hash') AND amopopr < 16384
    EXCEPT SELECT amopopr FROM pg_amop WHERE amopmethod = (SELECT oid FROM pg_am WHERE amname = 'bloommap')$$,
    'a map has every built-in operator of hash indexes');

-- Each value is there twice: from the build, and from a later insert.
CREATE FUNCTION make_table(type regtype, texts text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    name text := 'of_' || type::oid;
    typed text := format_type(type, -1);
    fill text := format('INSERT INTO %1$s SELECT id + $2, v, ARRAY[v, NULL]::%2$s[], ROW(v)::%1$s_row
                         FROM unnest($1 || NULL::text) WITH ORDINALITY u (t, id), LATERAL (SELECT t::%2$s AS v) v',
                        name, typed);
BEGIN
    EXECUTE format('CREATE TYPE %1$s_row AS (v %2$s);
                    CREATE TABLE %1$s (id int, v %2$s, list %2$s[], nested %1$s_row, pad padding) WITH (fillfactor = 10)',
                   name, typed);
    EXECUTE fill USING texts, 0;
    EXECUTE format('CREATE INDEX ON %s USING bloommap (v, list, nested)', name);
    EXECUTE fill USING texts, 100;
    RETURN name;
END $$;

CREATE TABLE tables AS
SELECT type, make_table(type, array_agg(text)) AS name FROM samples, unnest(texts) text GROUP BY type;

-- With a row on each page, a map that narrows gives about as many pages as rows.
SELECT is(array_agg(coalesce(problem, format('%s: %s rows, %s pages', condition, rows, pages)))
              FILTER (WHERE problem IS NOT NULL OR rows = 0 OR pages > 3 * rows), NULL, type::text)
FROM tables, unnest(ARRAY['t.v = p.v', 't.list && p.list', 't.nested = p.nested']) condition,
     compare(each_probe(name, condition))
GROUP BY type ORDER BY type::text;

SELECT agrees(each_probe(a.name, 't.v = p.v', b.name), format('%s = %s', a.type, b.type))
FROM (VALUES ('{int2,int4,int8}'::regtype[]), ('{float4,float8}'), ('{text,varchar}'), ('{inet,cidr}'), ('{oid,regtype}'),
             ('{numeric,small_amount}')) v (family), tables a, tables b
WHERE a.type = ANY (family) AND b.type = ANY (family) AND a.type <> b.type;

-- One column is compared with two other types in turn.
SELECT agrees(each_probe(name, $$(t.v = p.id::int2 - 2::int2 OR t.v = ANY (ARRAY[p.id::int8 - 1, NULL, 1::int8 << 40]))$$),
              format('%s with smallint and bigint[]', type))
FROM tables WHERE type = ANY ('{int2,int4,int8}'::regtype[]);

CREATE TABLE strings (id serial, t text COLLATE "C", n name, c char(5), pad padding) WITH (fillfactor = 10);
CREATE INDEX ON strings USING bloommap (t, n, c);
INSERT INTO strings (t, n, c) SELECT text, text, left(text, 5) FROM samples, unnest(texts) text WHERE type = 'text'::regtype;
SELECT agrees(each_probe('strings', condition), condition)
FROM unnest(ARRAY['t.t = p.n', 't.n = p.t', 't.n = ANY (ARRAY[p.t])', 't.t = ANY (ARRAY[p.n])', 't.c = p.c::char(9)',
                  't.c = rtrim(p.c)::bpchar']) condition;
SELECT agrees(format($$SELECT id FROM %s WHERE v = ROW('a'::bpchar, 1.000, '{-0}'::float8[])$$, name),
              'a composite column and an anonymous row', 4)
FROM tables WHERE type = 'priced'::regtype;

-- The server's hash of a bigint would give all of these the same number.
CREATE TABLE folded (id bigint, pad padding) WITH (fillfactor = 10);
INSERT INTO folded SELECT i << 32 | i FROM generate_series(1::bigint, 100) i;
CREATE INDEX ON folded USING bloommap (id);
SELECT agrees(each_probe('folded', 't.id = p.id'), 'ids with equal halves do not collide', 100);

CREATE TABLE twins (id int, a int, b int, pad padding) WITH (fillfactor = 10);
INSERT INTO twins SELECT i, i, 101 - i FROM generate_series(1, 100) i;
CREATE INDEX ON twins USING bloommap (a, b);
SELECT agrees(each_probe('twins', 't.a = p.id'), 'equal values of two columns do not collide', 100);
