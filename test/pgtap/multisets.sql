-- Copies of keys in windows, in large and skewed filters, and every way to be refused.
SELECT plan(42);

CREATE TABLE multisets AS
SELECT kind, bloom_add_all(bloom_create(0.001, 100, kind), ARRAY['a', 'b', 'b', 'c', 'c', 'c']) AS f
FROM unnest('{counting, cuckoo}'::text[]) kind;

-- Each row of a frame counts once, however often the result is taken.
SELECT ok(bool_and(bloom_count(growing, n % 40) = n / 40 + 1 AND bloom_count(moving, n % 40) = least(n / 40 + 1, 2)),
    format('%s counts rows in windows, with the capacity %s', kind, coalesce(capacity::text, 'NULL')))
FROM (SELECT kind, capacity, n,
          bloom_agg(n % 40, 1e-6, capacity, kind) OVER w AS growing,
          bloom_agg(n % 40, 1e-6, capacity, kind) OVER (w ROWS 79 PRECEDING) AS moving
      FROM multisets, unnest('{NULL, 10, 1000}'::int[]) capacity, generate_series(0, 119) n
      WINDOW w AS (PARTITION BY kind, capacity ORDER BY n)) s
GROUP BY kind, capacity;

-- The list of a group drops repeats, but not those that count.
CREATE TABLE skewed AS SELECT CASE WHEN n % 1000 = 0 THEN n / 1000 % 20 ELSE -1 END AS key
FROM generate_series(1, 100000) n;
SELECT ok(bool_and(bloom_count(f, key) = 5) AND bool_and(bloom_count(f, -1) = 'Infinity' AND length(f::bytea) < 1000),
    'one key 100,000 times saturates a small counting filter, and the rest are counted')
FROM (SELECT bloom_agg(key, 1e-6, NULL, 'counting') AS f FROM skewed) s, generate_series(0, 19) key;

CREATE TABLE large AS SELECT kind, bloom_agg(n / 2, 1e-9, NULL, kind) AS f
FROM multisets, generate_series(0, 59999) n GROUP BY kind;
SELECT is(ARRAY[bloom_count(f, 5), bloom_count(f, -5)], '{2, 0}', kind || ' counts from slices') FROM large;
SELECT is(sum(bloom_count(f, n)), 60000::float8, kind || ' counts from the cache')
FROM large, generate_series(0, 39999) n GROUP BY kind;

SET client_min_messages = error;
SELECT is((bloom_info(bloom_remove_all(grown | grown, keys || keys || keys || keys))).bits_set, 0::bigint,
    'every copy can be removed from cuckoo filters that have grown, and from their union')
FROM (SELECT array_agg(n) AS keys FROM generate_series(1, 1000) n) s,
    bloom_add_all(bloom_create(0.001, 1000, 'cuckoo'), keys || keys) grown;
RESET client_min_messages;

-- Errors
CREATE FUNCTION error_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    EXECUTE query;
    RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN format('%s: %s: %s', SQLSTATE, SQLERRM, hint);
END $$;

SELECT is(error_of(format('SELECT %s FROM (SELECT bloom_agg(1, 0.01, NULL, %L) AS f) s', call, kind)),
    format('0A000: cannot %s a %s bloom filter: Build the filter with the kind "counting" or "cuckoo".', what, kind),
    format('%s is refused for %s', call, kind))
FROM unnest('{blocked, classic, static}'::text[]) kind,
    (VALUES ('f - 1', 'remove keys from'), ('bloom_remove_all(f, ARRAY[1])', 'remove keys from'),
            ('bloom_count(f, 1)', 'count keys in')) c (call, what);

SELECT alike(error_of(format('SELECT %s FROM (SELECT %s AS f) s', call, filter)),
    '0A000: cannot add keys to a static bloom filter: Build it again from all its keys with bloom_agg%',
    format('%s is refused for %s', call, filter))
FROM unnest(ARRAY['f + 1', 'bloom_add_all(f, ARRAY[2])', 'bloom_check_and_add(f, ARRAY[2])']) call,
    unnest(ARRAY[$$bloom_agg(1, 0.01, NULL, 'static')$$, $$bloom_create(kind => 'static')$$]) filter;

SELECT alike(error_of(format('UPDATE multisets SET f = %s WHERE kind = %L', call, kind)),
    '22023: cannot remove a key that is not in the bloom filter: Remove only keys that%',
    format('%s is refused for %s', call, kind))
FROM unnest('{counting, cuckoo}'::text[]) kind,
    unnest(ARRAY[$$f - 'z'$$, $$bloom_remove_all(f, ARRAY['a', 'b', 'a'])$$,
                 $$bloom_create(kind => kind) - 'a'$$, $$bloom_create(0.01, NULL, kind) - 'a'$$]) call;

DO $$
DECLARE
    m record;
    before bytea;
BEGIN
    FOR m IN TABLE multisets LOOP
        before := m.f::bytea || ''::bytea;
        BEGIN
            m.f := bloom_remove_all(m.f, ARRAY['a', 'b', 'z']);
        EXCEPTION WHEN invalid_parameter_value THEN
            INSERT INTO multisets SELECT 'unchanged ' || m.kind, m.f WHERE m.f::bytea = before;
        END;
    END LOOP;
END $$;
SELECT is(count(*), 2::bigint, 'a refused removal changes nothing') FROM multisets WHERE kind LIKE 'unchanged%';

SELECT is(error_of(format('SELECT %s FROM skewed', call)),
    '54000: too many copies of a key for a cuckoo filter: Use the kind "counting", or add each key only once.',
    call || ' is refused for one key 100,000 times')
FROM unnest(ARRAY[$$bloom_agg(key, 0.01, NULL, 'cuckoo')$$, $$bloom_agg(key, 0.01, 5, 'cuckoo')$$,
                  $$bloom_agg(key, 0.01, 200000, 'cuckoo')$$,
                  $$bloom_add_all(bloom_create(kind => 'cuckoo'), array_agg(key))$$]) call;

-- The first layer has a few copies and is full, so the rest wait in the list.
SELECT alike(error_of($$SELECT bloom_agg(CASE WHEN n = 1 OR n > 200 THEN 0 ELSE n END, 0.01, 100, 'cuckoo')
                        FROM generate_series(1, 100000) n$$),
    '54000: too many copies%', 'copies that are spread over layers are not dropped unnoticed');
SELECT is(bloom_count(bloom_agg(n / 3, 0.01, 100, 'cuckoo'), 7) >= 3, true,
    'chance matches in a full layer are not taken for too many copies')
FROM generate_series(0, 299999) n;
