-- The table that write.pgbench changes, and its comparison with a sequential scan.

-- One key in twenty is long enough for TOAST, and so is one array in five.  All arrays share a common tag.
CREATE FUNCTION new_key() RETURNS text
RETURN repeat(md5(nextval('ids')::text), CASE WHEN random() < 0.05 THEN 100 ELSE 1 END);
CREATE FUNCTION new_tags() RETURNS bigint[]
RETURN keys(nextval('ids'), CASE WHEN random() < 0.2 THEN 2000 ELSE 3 END) || -1::bigint;

-- To truncate the table, VACUUM would wait for the lock of an old snapshot.
CREATE TABLE t (id integer PRIMARY KEY, key text DEFAULT new_key(), tags bigint[] DEFAULT new_tags(),
                is_open boolean DEFAULT random() < 0.5, note integer DEFAULT 0)
    WITH (fillfactor = 10, autovacuum_enabled = off, vacuum_truncate = off);
ALTER TABLE t ALTER key SET STORAGE EXTERNAL, ALTER tags SET STORAGE EXTERNAL;
INSERT INTO t SELECT generate_series(1, 300);
CREATE INDEX t_both ON t USING bloommap (key, tags);
CREATE INDEX t_open ON t USING bloommap (reverse(key)) WHERE is_open;

-- Makes at least half of t_both stale, whatever snapshots there are.
CREATE PROCEDURE spoil() LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO t (id, tags)
    SELECT -n, keys(nextval('ids'), 20000) FROM bloom_map_info('t_both'), generate_series(1, entries / 20000 + 1) n;
    ROLLBACK;
END $$;

-- These are STABLE, so all of their queries have the caller's snapshot.
CREATE FUNCTION matches(condition text, by_index boolean) RETURNS integer[] STABLE LANGUAGE plpgsql
SET enable_seqscan = on SET enable_bitmapscan = on SET enable_indexscan = off SET jit = off AS $$
DECLARE
    ids integer[];
BEGIN
    PERFORM set_config(CASE WHEN by_index THEN 'enable_seqscan' ELSE 'enable_bitmapscan' END, 'off', true);
    EXECUTE 'SELECT array_agg(id ORDER BY id) FROM t WHERE ' || condition INTO ids;
    RETURN ids;
END $$;

-- The keys come from one row of each page, or a neighbour's key would hide the loss of another.
-- The absent keys make a scan last long enough for its runs to be merged away.
CREATE FUNCTION conditions() RETURNS SETOF text STABLE
BEGIN ATOMIC
    WITH sample AS (SELECT DISTINCT ON ((ctid::text::point)[0]) *, random() AS turn
                    FROM t ORDER BY (ctid::text::point)[0], random())
    SELECT format('key = ANY (%L)', array_agg(key) || ARRAY(SELECT generate_series(1, 1000)::text)) FROM sample
    UNION ALL
    SELECT format('is_open AND reverse(key) = ANY (%L)', array_agg(reverse(key))) FROM sample
    UNION ALL
    SELECT format('tags && %L', array_agg(tags[1 + (turn * (cardinality(tags) - 2))::integer]))
    FROM (SELECT * FROM sample ORDER BY turn LIMIT 4) few
    UNION ALL
    (SELECT format('key = %L AND tags @> %L', key, tags[cardinality(tags) - 3:]) FROM sample ORDER BY turn LIMIT 1);
END;

-- Returns how many conditions found rows, or raises an error.
CREATE FUNCTION compare() RETURNS integer STABLE LANGUAGE plpgsql AS $$
DECLARE
    condition text;
    found_ids integer[];
    wanted_ids integer[];
    compared integer := 0;
BEGIN
    FOR condition IN SELECT conditions() LOOP
        found_ids := matches(condition, by_index => true);
        wanted_ids := matches(condition, by_index => false);
        ASSERT found_ids IS NOT DISTINCT FROM wanted_ids,
            format('the index gave %s for %s, and not %s', found_ids, left(condition, 40), wanted_ids);
        compared := compared + (wanted_ids IS NOT NULL)::integer;
    END LOOP;
    RETURN compared;
END $$;

-- Whether a scan of t_both leaves pages out.
CREATE FUNCTION narrows() RETURNS boolean
RETURN pages_read($$SELECT FROM t WHERE key = 'absent' AND tags @> '{-2}'$$) = 0;
