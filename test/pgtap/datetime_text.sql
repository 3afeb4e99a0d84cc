-- Text probes a filter of dates or times in any spelling whose meaning depends on no setting.
SELECT plan(69);

CREATE TABLE spellings (type regtype, spelled text);
INSERT INTO spellings
SELECT 'date'::regtype, unnest(ARRAY[
    '2024-03-05', '2024-3-5', '2024/03/05', '2024.03.05', '20240305', '240305', '2024-03-05 +00', '2024-03-05 +05:30',
    '2024-03-05 -08', '2024-03-05 UTC', '2024-03-05T23:00:00.000Z', '2024-03-05 00:00:00 PST', 'March 5, 2024',
    '5 mar 2024', '05-Mar-2024', '2024-Mar-05', 'Tue Mar 05 2024', '2024.065', 'J2460375', '0044-03-15 BC +00',
    '12024-03-05', 'epoch', '-infinity'])
UNION ALL SELECT 'time', unnest(ARRAY[
    '4:05', '04:05:06.789', '040506', '4:05 pm', '04:05:06+02', '04:05:06 UTC', '24:00', 'allballs', '2024-03-05 04:05'])
UNION ALL SELECT 'timestamp', unnest(ARRAY[
    '2024-3-5 4:05', '2024-03-05', '2024-03-05 04:05:06.789+01', '2024-03-05 04:05:06 UTC', '20240305T040506',
    'Mar 5 2024 4:05 PM', 'Tue Mar 05 04:05:06 2024', 'infinity'])
UNION ALL SELECT 'timestamptz', unnest(ARRAY[
    '2024-3-5 4:05 +1', '2024-03-05 +00', '2024-03-05 04:05:06 UTC', '2024-03-05t04:05:06z', '20240305T040506-0800',
    'Tue, 05 Mar 2024 04:05:06 GMT', '2024-07-05 04:05 Europe/Paris', '2024-03-05 04:05 UTC+3', 'epoch']);

CREATE FUNCTION finds(type regtype, spelled text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    f bloom;
    settings text[];
    found boolean := true;
BEGIN
    EXECUTE format('SELECT bloom_agg(%L::%s, 1e-9)', spelled, type) INTO f;
    FOREACH settings SLICE 1 IN ARRAY '{{DMY,Asia/Tokyo,Australia},{YMD,America/Lima,India},{MDY,UTC,Default}}'::text[] LOOP
        PERFORM set_config('datestyle', settings[1], true), set_config('timezone', settings[2], true),
                set_config('timezone_abbreviations', settings[3], true);
        found := found AND f @> spelled;
    END LOOP;
    RETURN found;
END $$;
SELECT ok(finds(type, spelled), format('%s is a %s under any settings', spelled, type)) FROM spellings;

SELECT throws_ok(format('SELECT bloom_create(key_type => %L) @> %L', type, spelled), '22007',
                 format('key "%s" is ambiguous', spelled), format('%s is an ambiguous %s', spelled, type))
FROM (VALUES ('date', '03/05/2024'), ('date', '13/05/2024'), ('date', '24-03-05'), ('date', '24-Mar-05'),
             ('date', 'Today'), ('date', 'yesterday +00'), ('time', 'now'), ('timestamp', 'tomorrow 04:05'),
             ('timestamp', '5.3.2024 04:05'), ('timestamptz', '2024-03-05'), ('timestamptz', '2024-03-05 04:05'),
             ('timestamptz', '2024-03-05 04:05 IST'), ('timestamptz', '03/05/2024 04:05+00'), ('timestamptz', 'now'),
             ('interval', '-1 day 2 hours')) v (type, spelled);

SELECT throws_ok($$SELECT bloom_create(key_type => 'date') @> '2024-02-30'$$, '22008', NULL,
                 'a date that does not exist gets the server''s error');
SET datestyle = 'SQL, DMY';
SET timezone = 'Asia/Tokyo';
SELECT throws_ok($$SELECT bloom_create(key_type => 'timestamptz') @> '2024-03-05 04:05 Middle/Earth'$$, '22023', NULL,
                 'so does a time zone that does not exist');
SELECT is(timestamptz '05/03/2024 09:00', '2024-03-05 00:00+00', 'the session has its own settings after an error');

-- From 18 on, this zone gives the word GMT another meaning.
SET timezone = 'GMT-03:00';
CREATE FUNCTION finds_or_refuses(spelled text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN bloom_agg(timestamptz '2024-03-05 10:00+00', 1e-9) @> spelled AND spelled::timestamptz = '2024-03-05 10:00+00';
EXCEPTION WHEN invalid_datetime_format THEN
    RETURN spelled::timestamptz = '2024-03-05 10:00+03';
END $$;
SELECT ok(finds_or_refuses('2024-03-05 10:00 GMT'), 'a name of UTC is refused if the session redefines it');

CREATE TABLE visits AS SELECT date '2024-03-05' AS day;
CREATE INDEX visits_day ON visits USING bloomfilter (day);
SELECT ok(bloom_index_contains('visits_day', '2024-03-05 +05:30') AND NOT bloom_index_contains('visits_day', '2024-3-6 +00'),
          'an index takes a date as JDBC sends it');
