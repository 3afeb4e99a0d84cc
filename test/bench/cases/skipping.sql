-- A plain look-up of one key in 10 million rows, over 100 and 1,000 partitions.  All run
-- with default settings but BRIN, which is given its best: one process, and no sequential scan.
SET client_min_messages = warning;

CREATE OR REPLACE FUNCTION bench.partitioned(parts integer) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    tab text := 'partitioned_' || parts;
    size integer := 10000000 / parts;
BEGIN
    IF to_regclass(tab) IS NULL THEN
        EXECUTE format('CREATE TABLE %s (part integer, key bigint) PARTITION BY LIST (part)', tab);
        FOR part IN 0..parts - 1 LOOP
            EXECUTE format('CREATE UNLOGGED TABLE %1$s_%2$s PARTITION OF %1$s FOR VALUES IN (%2$s)', tab, part);
            EXECUTE format('INSERT INTO %s_%2$s SELECT %2$s, %s FROM generate_series(%s, %s) i',
                           tab, part, bench.key('bigint', 'i'), part * size + 1, part * size + size);
        END LOOP;
        EXECUTE 'ANALYZE ' || tab;
    END IF;
    PERFORM pg_prewarm(inhrelid) FROM pg_inherits WHERE inhparent = tab::regclass;
    RETURN tab;
END $$;

-- Mean seconds over up to 300 keys or for a second, after enough runs to settle on a plan.
CREATE OR REPLACE FUNCTION bench.look_up(tab text, present boolean, prepared boolean) RETURNS float8
LANGUAGE plpgsql AS $$
DECLARE
    query text := format('SELECT count(*) FROM %s WHERE key = ', tab);
    started timestamptz := clock_timestamp();
    runs integer := 0;
    key bigint;
BEGIN
    EXECUTE format('PREPARE look_up (bigint) AS %s $1', query);
    FOR i IN -6..300 LOOP
        IF i = 1 THEN started := clock_timestamp(); END IF;
        CONTINUE WHEN i < 0 AND NOT prepared;
        EXECUTE 'SELECT ' || bench.key('bigint', ((i + 7) * 30011 + (NOT present)::integer * 10000000)::text) INTO key;
        EXECUTE CASE WHEN prepared THEN format('EXECUTE look_up (%s)', key) ELSE query || key END;
        runs := greatest(i, 0);
        EXIT WHEN runs >= 2 AND clock_timestamp() > started + interval '1 s';
    END LOOP;
    DEALLOCATE look_up;
    RETURN extract(epoch FROM clock_timestamp() - started) / runs;
END $$;

CREATE TEMPORARY TABLE timings (parts integer, name text, bytes numeric, seconds float8[]);

CREATE PROCEDURE pg_temp.time_index(parts integer, name text, definition text, settings text) LANGUAGE plpgsql AS $$
DECLARE
    tab text := bench.partitioned(parts);
    seconds float8[];
BEGIN
    IF definition IS NOT NULL THEN
        EXECUTE format('CREATE INDEX timed ON %s USING %s', tab, definition);
    END IF;
    COMMIT;
    EXECUTE settings;
    seconds := CASE WHEN definition IS NULL THEN array_fill(bench.look_up(tab, false, false), '{3}')
               ELSE ARRAY[bench.look_up(tab, false, false), bench.look_up(tab, false, true), bench.look_up(tab, true, false)] END;
    INSERT INTO timings SELECT parts, name, sum(pg_relation_size(relid)), seconds FROM pg_partition_tree(to_regclass('timed'));
    COMMIT;
    DROP INDEX IF EXISTS timed;
END $$;

-- Without a visibility map, the btree could not answer from its own pages.
SELECT bench.partitioned(100) AS few \gset
SELECT bench.partitioned(1000) AS many \gset
VACUUM :few, :many;

-- A range's BRIN filter must fit a page.  The best of these three is the baseline.
SELECT format('CALL pg_temp.time_index(%s, %L, %L, %L)', parts, name, definition, settings)
FROM unnest('{100,1000}'::integer[]) parts, (
    VALUES ('bloomfilter', 'bloomfilter (key)', ''), ('no index', NULL, ''), ('btree', 'btree (key)', '')
    UNION ALL
    SELECT 'BRIN bloom', format('brin (key int8_bloom_ops (n_distinct_per_range = %s, false_positive_rate = %s)) WITH (pages_per_range = %s)',
                                pages * 185, rate, pages),
           'SET LOCAL enable_seqscan = off; SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL jit = off'
    FROM (VALUES (32, 0.01), (24, 0.001), (16, 0.0001)) tunings (pages, rate)) ways (name, definition, settings)
ORDER BY parts \gexec

SELECT bench.line(format('%s partitions, %s, %s', parts, how, other.name), min(other.seconds[i]) / own.seconds[i],
                  CASE WHEN parts = 100 AND i < 3 THEN CASE other.name WHEN 'no index' THEN '>= 50' WHEN 'BRIN bloom' THEN '>= 2' END END,
                  format('%s ms, baseline %s ms', round(own.seconds[i]::numeric * 1000, 2), round(min(other.seconds[i])::numeric * 1000, 2)))
FROM timings own JOIN timings other USING (parts), unnest('{absent,absent prepared,present}'::text[]) WITH ORDINALITY cases (how, i)
WHERE own.name = 'bloomfilter' AND other.name <> own.name
GROUP BY parts, i, how, other.name, own.seconds ORDER BY parts, i, other.name;

SELECT bench.line('1000 partitions, share of the btree''s size', own.bytes / btree.bytes, '<= 0.25', NULL)
FROM timings own JOIN timings btree USING (parts) WHERE parts = 1000 AND own.name = 'bloomfilter' AND btree.name = 'btree';

SELECT DISTINCT ON (parts, name) format('%s partitions, size of %s: %s', parts, name, pg_size_pretty(bytes))
FROM timings WHERE bytes > 0 ORDER BY parts, name, seconds[1];
