-- What the benchmark cases share: tables of keys, timing and the report line.
SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS pg_prewarm;
CREATE SCHEMA IF NOT EXISTS bench;

-- The expression for the i'th key of a type.  The keys come in no order.
CREATE OR REPLACE FUNCTION bench.key(type text, i text) RETURNS text
RETURN format(CASE type
    WHEN 'text' THEN $$'user_' || substr(md5((%s)::text), 1, 14)$$
    WHEN 'bigint' THEN $$(%s)::bigint * 2654435761 %% 1000000000039$$
    WHEN 'uuid' THEN $$md5((%s)::text)::uuid$$
    WHEN 'url' THEN $$'https://example.org/' || repeat(md5((%1$s)::text), 2 + (%1$s)::int %% 4)$$
    WHEN 'numeric' THEN $$(%s)::numeric * 1.37$$
END, i);

-- A table of this query, made at its first use, and in shared buffers.
CREATE OR REPLACE FUNCTION bench.table_of(name text, query text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    field name;
BEGIN
    IF to_regclass(name) IS NULL THEN
        -- Values are not compressed, so that a baseline reads them at full speed.
        EXECUTE format('CREATE UNLOGGED TABLE %I AS %s WITH NO DATA', name, query);
        FOR field IN SELECT attname FROM pg_attribute WHERE attrelid = name::regclass AND attstorage = 'x' LOOP
            EXECUTE format('ALTER TABLE %I ALTER %I SET STORAGE external', name, field);
        END LOOP;
        EXECUTE format('INSERT INTO %I %s', name, query);
        EXECUTE format('ANALYZE %I', name);
    END IF;
    PERFORM pg_prewarm(name);
    RETURN name;
END $$;

CREATE OR REPLACE FUNCTION bench.keys(type text, n bigint) RETURNS text
RETURN bench.table_of(format('keys_%s_%s', type, n), format(
    'SELECT %s AS key FROM (SELECT generate_series(1, %s) i) s', bench.key(type, 'i'), n));

-- As many keys again, of which one in ten is in bench.keys.
CREATE OR REPLACE FUNCTION bench.probes(type text, n bigint) RETURNS text
RETURN bench.table_of(format('probes_%s_%s', type, n), format(
    'SELECT %s AS key FROM (SELECT i + (i %% 10 <> 0)::int * %2$s AS i FROM (SELECT generate_series(1, %2$s) i) s) s',
    bench.key(type, 'i'), n));

-- `size` keys to look for among n, of which `tenths` in ten are in bench.keys.
CREATE OR REPLACE FUNCTION bench.batch(n bigint, size bigint, tenths integer) RETURNS text
RETURN bench.table_of(format('batch_%s_%s_%s', n, size, tenths), format(
    'SELECT %s AS key FROM (SELECT i * (%s / %s) + (i %% 10 >= %s)::int * %2$s AS i FROM generate_series(1, %3$s) i) s',
    bench.key('text', 'i'), n, size, tenths));

-- A copy of bench.keys with a btree.
CREATE OR REPLACE FUNCTION bench.btree(type text, n bigint) RETURNS text
LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
    name text := bench.table_of(format('indexed_%s_%s', type, n), 'TABLE ' || bench.keys(type, n));
BEGIN
    EXECUTE format('CREATE INDEX IF NOT EXISTS %1$s_btree ON %1$s (key)', name);
    PERFORM pg_prewarm(name || '_btree');
    RETURN name;
END $$;

-- One row with a filter f of bench.keys.
CREATE OR REPLACE FUNCTION bench.filter(type text, n bigint, kind text DEFAULT 'blocked') RETURNS text
RETURN bench.table_of(format('%s_%s_%s', kind, type, n), format(
    'SELECT bloom_agg(key, 0.01, NULL, %L) AS f FROM %s', kind, bench.keys(type, n)));

-- The least time of each query, in seconds.  They take turns, so that noise falls
-- on all alike: at least three rounds, and more while there is time.
CREATE OR REPLACE FUNCTION bench.seconds_within(budget interval, queries text[]) RETURNS float8[]
LANGUAGE plpgsql AS $$
DECLARE
    best float8[];
    started timestamptz;
    deadline timestamptz := clock_timestamp() + budget;
BEGIN
    FOR round IN 1..50 LOOP
        EXIT WHEN round > 3 AND clock_timestamp() > deadline;
        FOR q IN 1..cardinality(queries) LOOP
            started := clock_timestamp();
            EXECUTE queries[q];
            best[q] := least(best[q], extract(epoch FROM clock_timestamp() - started));
        END LOOP;
    END LOOP;
    RETURN best;
END $$;

CREATE OR REPLACE FUNCTION bench.seconds(VARIADIC queries text[]) RETURNS float8[]
RETURN bench.seconds_within('2 s', queries);

-- The seconds that one run of a statement takes.
CREATE OR REPLACE FUNCTION bench.once(statement text) RETURNS float8
LANGUAGE plpgsql AS $$
DECLARE
    started timestamptz := clock_timestamp();
BEGIN
    EXECUTE statement;
    RETURN extract(epoch FROM clock_timestamp() - started);
END $$;

-- The most bytes that this connection has had resident.
CREATE OR REPLACE FUNCTION bench.peak_memory() RETURNS bigint
RETURN substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::bigint * 1024;

-- A line of the report.  The target is like '<= 1.35' or '>= 5', or NULL.
CREATE OR REPLACE FUNCTION bench.line(label text, ratio float8, target text, detail text) RETURNS text
RETURN format('%-52s %8s  %-8s %-6s %s', label, round(ratio::numeric, 2), target,
    CASE WHEN (ratio - substr(target, 3)::float8) * CASE left(target, 1) WHEN '<' THEN 1 ELSE -1 END > 0
         THEN 'MISSED' END, detail);

-- For a '>=' target the ratio is how many times as fast, and otherwise how many
-- times as long.  Times are shown for each of n items.
CREATE OR REPLACE FUNCTION bench.report(label text, seconds float8, baseline float8, target text, n float8)
RETURNS text
RETURN bench.line(label, CASE WHEN target LIKE '>%' THEN baseline / seconds ELSE seconds / baseline END,
    target, format('%s ns, baseline %s ns', round((seconds * 1e9 / n)::numeric, 1),
                   round((baseline * 1e9 / n)::numeric, 1)));

CREATE OR REPLACE FUNCTION bench.compare(label text, query text, baseline text, target text, n float8)
RETURNS text
RETURN (SELECT bench.report(label, s[1], s[2], target, n) FROM bench.seconds(query, baseline) s);

-- The joins and the workers in the server's plan for a query.
CREATE OR REPLACE FUNCTION bench.plan(query text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    RETURN (SELECT string_agg(DISTINCT lower(node), ', ')
            FROM jsonb_array_elements_text(jsonb_path_query_array(plan, 'strict $.**."Node Type"')) node
            WHERE node ~ 'Join|Loop|Gather');
END $$;

-- How many times as fast a recipe is as the fastest of some plain queries.  Each
-- gives one value, which must be the same for both.  The times follow, the recipe's first.
CREATE OR REPLACE FUNCTION bench.versus(label text, recipe text, VARIADIC plain text[]) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    seconds float8[] := bench.seconds_within('0.5 s', recipe || plain);
    best float8 := (SELECT min(s) FROM unnest(seconds[2:]) s);
    winner integer := array_position(seconds[2:], best);
    answer text;
    expected text;
BEGIN
    EXECUTE recipe INTO answer;
    EXECUTE plain[winner] INTO expected;
    IF answer IS DISTINCT FROM expected THEN
        RAISE '%: the recipe gives %, and plain SQL gives %', label, answer, expected;
    END IF;
    RETURN bench.line(label, best / seconds[1], NULL, (
        SELECT string_agg(round(s::numeric * 1000, 2) || ' ms' || coalesce(' (' || bench.plan(query) || ')', ''),
                          ' | ' ORDER BY place)
        FROM unnest(seconds, recipe || plain) WITH ORDINALITY t (s, query, place)));
END $$;

CREATE OR REPLACE FUNCTION bench.scan(keys text) RETURNS text
RETURN 'SELECT count(key) FROM ' || keys;

-- The tables that the cases run over, with a label for each.
CREATE OR REPLACE FUNCTION bench.inputs(types text[], sizes bigint[])
RETURNS TABLE (type text, n bigint, label text)
BEGIN ATOMIC
    SELECT type, n, format('%s %s', CASE WHEN n >= 1e6 THEN n / 1000000 || 'M' ELSE n / 1000 || 'k' END, type)
    FROM unnest(types) WITH ORDINALITY t (type, place), unnest(sizes) n ORDER BY place, n;
END;
