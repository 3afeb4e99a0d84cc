-- The bytes for each key type.  If these change, stored filters miss their keys.
-- Those of citext are in the restore suite, since these tests may not need contrib.
\pset format unaligned
CREATE FUNCTION golden(key anyelement) RETURNS text LANGUAGE sql
AS $$ SELECT (bloom_info(f)).key_type || ': ' || encode(substr(f::bytea, 49), 'hex')
      FROM bloom_add(bloom_create_classic(64, 8), key) f $$;

SELECT bloom_agg(name) FROM unnest('{alice,bob}'::text[]) name;
SELECT golden(key) FROM unnest('{0,7,-7,7.5,-1e30,NaN,Infinity,-Infinity}'::numeric[]) key;
SELECT golden(key) FROM unnest('{0.1,NaN}'::float8[]) key
UNION ALL SELECT golden(0.1::real)
UNION ALL SELECT golden(key) FROM unnest(ARRAY['', 'alice', U&'gr\00FC\00DF', repeat('long', 100)]) key
UNION ALL SELECT golden('\x00ff'::bytea)
UNION ALL SELECT golden(uuid 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11')
UNION ALL SELECT golden(true)
UNION ALL SELECT golden(date '1999-12-31')
UNION ALL SELECT golden(time '04:05:06.789')
UNION ALL SELECT golden(timestamp '2024-02-03 04:05:06')
UNION ALL SELECT golden(timestamptz '2024-02-03 04:05:06+01')
UNION ALL SELECT golden(interval '1 month -2 days 3 hours')
UNION ALL SELECT golden(key) FROM unnest('{10.1.2.3/8,2001:db8::1}'::inet[]) key
UNION ALL SELECT golden(macaddr '08:00:2b:01:02:03')
UNION ALL SELECT golden(ROW(1, NULL::text, ROW(true, 'a'::text)));

DROP FUNCTION golden;
