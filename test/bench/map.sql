-- The rows that the cases on bloommap index.
SET client_min_messages = warning;

CREATE OR REPLACE FUNCTION bench.cost(command text, OUT seconds float8, OUT wal numeric)
LANGUAGE plpgsql AS $$
DECLARE
    start pg_lsn := pg_current_wal_insert_lsn();
BEGIN
    seconds := bench.once(command);
    wal := pg_current_wal_insert_lsn() - start;
END $$;

-- Rows of 110 bytes.  Among `total` rows, each account is on ten that are far apart.
CREATE OR REPLACE FUNCTION bench.events(first bigint, last bigint, total bigint)
RETURNS TABLE (id bigint, at timestamptz, trace uuid, account bigint, status integer, note text) STABLE
BEGIN ATOMIC
    SELECT i, timestamptz '2024-01-01 00:00+00' + i * interval '1 ms', md5(i::text)::uuid, i * 7919 % (total / 10),
           (i % 5)::integer, 'the request was served from the cache'
    FROM (SELECT generate_series(first, last) AS i) numbers;
END;

-- A number below `range` that is the same for the same row and purpose.
CREATE OR REPLACE FUNCTION bench.draw(i bigint, purpose integer, range bigint) RETURNS bigint IMMUTABLE
RETURN (hashint8extended(i, purpose) & 9223372036854775807) % range;

-- A session has about 20 rows, among those of 500 others.  Tags are from 10, 200 and 20,000.
CREATE OR REPLACE FUNCTION bench.logs(first bigint, last bigint)
RETURNS TABLE (trace uuid, user_id bigint, session text, tags text[], attrs jsonb, message text) STABLE
BEGIN ATOMIC
    SELECT md5(i::text)::uuid, bench.draw(i, 1, 100000), 's-' || left(md5((i / 10000 * 500 + bench.draw(i, 2, 500))::text), 16),
           ARRAY['team' || bench.draw(i, 3, 10), 'service' || bench.draw(i, 4, 200), 'build' || bench.draw(i, 5, 20000)],
           jsonb_build_object('level', ('{info,info,info,warn,error}'::text[])[1 + bench.draw(i, 6, 5)],
                              'status', 200 + bench.draw(i, 7, 6) * 50, 'region', 'eu-' || bench.draw(i, 8, 12),
                              'host', 'db' || bench.draw(i, 9, 500), 'order', bench.draw(i, 10, 1000000)),
           format('Request req%s from host db%s %s after %s ms', bench.draw(i, 11, 3000000), bench.draw(i, 9, 500),
                  ('{finished,finished,finished,failed with a timeout}'::text[])[1 + bench.draw(i, 12, 4)], bench.draw(i, 13, 900))
    FROM (SELECT generate_series(first, last) AS i) numbers;
END;

-- The same, but with more values that are rare: a million users, sessions of 4 rows, and a request id.
CREATE OR REPLACE FUNCTION bench.varied_logs(first bigint, last bigint)
RETURNS TABLE (trace uuid, user_id bigint, session text, tags text[], attrs jsonb, message text) STABLE
BEGIN ATOMIC
    SELECT trace, bench.draw(i, 1, 1000000), md5((i / 2000 * 500 + bench.draw(i, 2, 500))::text), tags,
           attrs - 'order' || jsonb_build_object('request', 'r' || i), message
    FROM bench.logs(first, last) WITH ORDINALITY logs (trace, user_id, session, tags, attrs, message, i);
END;

-- The mean of the heap pages that a look-up reads, for 20,000 keys from this expression of i.
CREATE OR REPLACE FUNCTION bench.pages_read(tab text, total bigint, key text, expression text) RETURNS float8
LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE format('EXPLAIN (ANALYZE, TIMING off, FORMAT json) SELECT (SELECT count(*) FROM %s WHERE %s = %s)
                    FROM (SELECT n * %s::bigint AS i FROM generate_series(1, 20000) n) numbers',
                   tab, key, expression, total / 20000) INTO plan;
    RETURN jsonb_path_query_first(plan, 'strict $.**."Lossy Heap Blocks"')::float8 / 20000;
END $$;
