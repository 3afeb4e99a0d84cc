-- What the map's suites use to fill an index, to check it, and to see what it is doing.
CREATE EXTENSION bloomfilter;
CREATE EXTENSION pageinspect;
CREATE SEQUENCE ids;

-- Keys that no row with another id has.
CREATE FUNCTION keys(id bigint, count integer) RETURNS bigint[] IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(SELECT generate_series(id * 100000, id * 100000 + count - 1));
END $$;

\ir ../index/gate.sql

/*
 * Wide tables have few rows with many keys each, so the index is far larger than the table.
 * A page has two rows, which keeps the recheck short.
 */
CREATE PROCEDURE create_wide(name text, persistence text DEFAULT '') LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format($sql$CREATE %s TABLE %I (count integer, id bigint DEFAULT nextval('ids'), filler char(300) DEFAULT '')
                        WITH (fillfactor = 10)$sql$, persistence, name);
    EXECUTE format('CREATE INDEX %I ON %I USING bloommap (keys(id, count))', name || '_keys', name);
END $$;

CREATE PROCEDURE add_rows(wide regclass, rows bigint, keys integer DEFAULT 5000) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('INSERT INTO %s SELECT $1 FROM generate_series(1, $2)', wide) USING keys, rows;
END $$;

-- Rows that were rolled back are dead at once, whatever snapshots there are.
CREATE PROCEDURE add_dead_rows(wide regclass, rows bigint) LANGUAGE plpgsql AS $$
BEGIN
    CALL add_rows(wide, rows);
    ROLLBACK;
END $$;

-- How a look-up of each row ends: 'found', 'missed' or 'error'.  It asks for all of some keys of the row.
CREATE FUNCTION outcomes(wide regclass, probes integer DEFAULT 8) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    sought record;
    found_id bigint;
BEGIN
    FOR sought IN EXECUTE format('SELECT id, count, greatest(count / $1, 1) AS stride FROM %s', wide) USING probes LOOP
        BEGIN
            EXECUTE format('SELECT id FROM %s WHERE keys(id, count) @> $1', wide) INTO found_id
            USING ARRAY(SELECT sought.id * 100000 + generate_series(sought.id % sought.stride, sought.count - 1, sought.stride));
            RETURN NEXT CASE found_id WHEN sought.id THEN 'found' ELSE 'missed' END;
        EXCEPTION WHEN index_corrupted OR data_corrupted THEN
            RETURN NEXT 'error';
        END;
    END LOOP;
END $$;

-- The heap pages that a bitmap scan reads for a query, or NULL if there is no such scan.
CREATE FUNCTION pages_read(query text) RETURNS integer LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
    RETURN jsonb_path_query_first(plan, '$.**."Lossy Heap Blocks"');
END $$;

-- An index that is not used, or that gives all pages, would miss no row either.
CREATE FUNCTION is_sound(wide regclass) RETURNS boolean
RETURN (SELECT bool_and(outcome = 'found') FROM outcomes(wide) outcome)
   AND pages_read(format('SELECT FROM %s WHERE keys(id, count) @> ''{-1,-2}''', wide)) = 0;

/*
 * What the runs are doing, from the metapage.  They are its last part, after what an empty index has too.
 * The size and the offsets are those of BfRun, and a sum of bytes is right in either byte order.
 */
CREATE TABLE nothing (key integer);
CREATE INDEX nothing_key ON nothing USING bloommap (key);

CREATE FUNCTION runs(index text) RETURNS TABLE (is_sealed boolean, is_replacement boolean, is_merging boolean)
BEGIN ATOMIC
    SELECT role = 1, role = 2, substr(page, start + 9, 4) <> '\x00000000'
    FROM get_raw_page(index, 0) page,
         generate_series((page_header(get_raw_page('nothing_key', 0))).lower, (page_header(page)).lower - 1, 56) start,
         LATERAL (SELECT get_byte(page, start + 4) + get_byte(page, start + 7)) run (role);
END;

CREATE FUNCTION state(index text) RETURNS text
RETURN (SELECT CASE WHEN bool_or(is_replacement) THEN 'replacing' WHEN bool_or(is_sealed) THEN 'sealed'
                    WHEN bool_or(is_merging) THEN 'merging' ELSE 'at rest' END FROM runs(index));

-- The pages of a BfPageKind, whether in use or not.
CREATE FUNCTION blocks(index text, kind integer) RETURNS TABLE (block bigint, written pg_lsn)
BEGIN ATOMIC
    SELECT block, (page_header(page)).lsn
    FROM generate_series(1, pg_relation_size(index::regclass) / 8192 - 1) block, get_raw_page(index, block) page
    WHERE get_byte(page, 36) + get_byte(page, 37) = kind;
END;

-- Whether a step has written pages of a run, and not the metapage.
CREATE FUNCTION is_in_step(index text) RETURNS boolean
RETURN EXISTS (SELECT FROM blocks(index, 2) WHERE written > (page_header(get_raw_page(index, 0))).lsn);

-- Stops between two steps of a merge that has far to go.
CREATE PROCEDURE add_rows_until_merging(wide regclass) LANGUAGE plpgsql AS $$
BEGIN
    WHILE (SELECT entries < 400000 FROM bloom_map_info(wide || '_keys')) OR state(wide || '_keys') <> 'merging' LOOP
        CALL add_rows(wide, 1);
    END LOOP;
END $$;

-- Returns once others' inserts have merged runs, and have used free pages again, this often each.
CREATE PROCEDURE watch_upkeep(index regclass, times integer) LANGUAGE plpgsql AS $$
DECLARE
    before record := bloom_map_info(index);
    after record;
    merges integer := 0;
    reuses integer := 0;
BEGIN
    WHILE least(merges, reuses) < times LOOP
        ASSERT clock_timestamp() < statement_timestamp() + '2 min', format('%s merges, %s reuses', merges, reuses);
        PERFORM pg_sleep(0.005);
        COMMIT;
        after := bloom_map_info(index);
        merges := merges + (after.runs < before.runs)::integer;
        reuses := reuses + (after.free_bytes < before.free_bytes AND after.bytes = before.bytes)::integer;
        before := after;
    END LOOP;
END $$;
