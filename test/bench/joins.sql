-- Times queries with join filters and without, each with the server's own plan.
LOAD 'bloomfilter';

-- One line with the default workers, and one with none.  Both ways must give one answer.
CREATE OR REPLACE FUNCTION bench.filtered(label text, query text, target text) RETURNS SETOF text
LANGUAGE plpgsql SET bloomfilter.enable_join_filters = off SET max_parallel_workers_per_gather FROM CURRENT AS $$
DECLARE
    turn text := 'SET LOCAL bloomfilter.enable_join_filters = %s; %s';
    seconds float8[];
    answer text;
    expected text;
BEGIN
    EXECUTE format(turn, 'on', query) INTO answer;
    EXECUTE format(turn, 'off', query) INTO expected;
    IF answer IS DISTINCT FROM expected THEN
        RAISE '%: % with join filters, and % without', label, answer, expected;
    END IF;
    FOR serial IN 0..1 LOOP
        seconds := bench.seconds_within('4 s', ARRAY[format(turn, 'on', query), format(turn, 'off', query)]);
        RETURN NEXT bench.line(label || CASE serial WHEN 1 THEN ', serial' ELSE '' END, seconds[2] / seconds[1], target,
                               format('%s ms, baseline %s ms', round(seconds[1] * 1000), round(seconds[2] * 1000)));
        SET LOCAL max_parallel_workers_per_gather = 0;
    END LOOP;
END $$;
