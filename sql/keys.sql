-- Values that are equal in SQL are one key.  At this error rate no other key matches by chance.
CREATE FUNCTION filter_of(key anyelement) RETURNS bloom LANGUAGE sql AS 'SELECT bloom_agg(key, 1e-9)';

-- Numbers
SELECT f @> 7::smallint AS smallint, f @> 7::bigint AS bigint, f @> 7.00 AS numeric, f @> 7.5 AS other FROM filter_of(7) f;
SELECT f @> '-0'::float8 AS negative, f @> 0::real AS real, f @> 0 AS integer, f @> 1e-300 AS other FROM filter_of(0::float8) f;

-- Text ignores trailing spaces, as char(n) does, and nothing else.
SELECT f @> 'ann'::varchar AS varchar, f @> 'ann'::char(5) AS char, f @> 'ann'::name AS name, f @> 'Ann' AS capital, f @> ' ann' AS indented
FROM filter_of('ann'::text) f;

-- Other spellings of one value
SELECT filter_of(interval '1 day') @> interval '24 hours' AS interval,
       filter_of(timestamptz '2024-01-01 12:00+00') @> timestamptz '2024-01-01 13:00+01' AS timestamptz,
       filter_of(inet '10.0.0.0/8') @> cidr '10/8' AS inet;

-- A domain is its base type.
CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
SELECT filter_of(7::positive) = filter_of(7) AS same_bytes;

-- A row is one key, in which NULL is a value of its own.
SELECT f @> ROW(1::bigint, NULL::text) AS equal, f @> ROW(1, ''::text) AS empty_field, f @> ROW(2, NULL::text) AS other
FROM filter_of(ROW(1, NULL::text)) f;

-- Drivers send keys untyped, so text is read as the filter's type.
SELECT (bloom_info(f)).key_type, text, f @> text AS found
FROM (VALUES (filter_of(42), '42.0'), (filter_of(42), '43'), (filter_of(true), 'yes'), (filter_of('\x00ff'::bytea), '\x00FF'),
             (filter_of(uuid 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), 'A0EEBC999C0B4EF8BB6D6BB9BD380A11'),
             (filter_of(date '2024-03-05'), '2024-3-5'), (filter_of(time '16:05'), '4:05 pm'),
             (filter_of(timestamp '2024-03-05 04:05'), '2024-03-05T04:05:00'),
             (filter_of(macaddr '08:00:2b:01:02:03'), '08-00-2B-01-02-03'), (filter_of(ROW(1, 'a b'::text)), '(1,"a b")')) v (f, text);
PREPARE untyped AS SELECT bloom_agg(42, 1e-9) @> $1 AS found;
EXECUTE untyped(42);

DROP FUNCTION filter_of;
DROP DOMAIN positive;
