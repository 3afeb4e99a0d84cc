-- Whoever follows the hint for a key that a bloom value refuses misses no key.
SELECT plan(22);

CREATE TYPE mood AS ENUM ('glad');
CREATE DOMAIN document AS jsonb;

CREATE FUNCTION hint_of(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    EXECUTE statement;
    RETURN NULL;
EXCEPTION WHEN datatype_mismatch THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN hint;
END $$;
CREATE FUNCTION hint_for(type text) RETURNS text
RETURN hint_of(format('SELECT bloom_create(key_type => %L)', type));

SELECT alike(hint_for(type), 'Cast the key to a supported type, such as text%', type || ' has one text for each value')
FROM unnest('{mood,json,oid,macaddr8,varbit,pg_lsn}'::text[]) type;

-- Equal values can have different scales, or the text follows a setting.
SELECT alike(hint_for(type), 'Use those of its parts%', type || ' is not to be cast to text')
FROM unnest('{numrange,nummultirange,tstzrange,daterange,money,point}'::text[]) type;

SELECT alike(hint_for(type), '%jsonb_hash_extended(key, 0)%', type || ' is to be hashed')
FROM unnest('{jsonb,document}'::text[]) type;
SELECT alike(hint_of($$SELECT bloom_agg(ROW(1, '1'::jsonb))$$), '%jsonb_hash_extended(key, 0)%', 'and so is a jsonb field');
SELECT ok(bloom_agg(jsonb_hash_extended('{"id": 1.0}', 0)) @> jsonb_hash_extended('{"id": 1}', 0),
          'the hash finds an equal document');
SELECT ok(bloom_agg(('{"id": 1.0}'::jsonb->'id')::numeric) @> ('{"id": 1}'::jsonb->'id')::numeric,
          'and so does a number from it');

SELECT alike(hint_of(format($$SELECT bloom_agg(%s) @> '"ann"'::%s$$, key, type)), '%key #>> ''{}''%',
             format('%s is to be unquoted for a filter of %s', type, key))
FROM unnest('{json,jsonb}'::text[]) type, unnest(ARRAY[$$text 'ann'$$, '7']) key;
SELECT ok(bloom_agg(text 'ann') @> ('"ann"'::jsonb #>> '{}') AND bloom_agg(7) @> ('7.0'::jsonb #>> '{}'),
          'an unquoted string or number is found');
