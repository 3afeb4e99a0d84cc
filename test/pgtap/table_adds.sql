-- Adds and probes of a filter table see all earlier adds, however the query is written.
SELECT plan(20);
SELECT FROM bloom_table_create('seen', 'integer', 1e-9, 100);
CREATE FUNCTION keys(first integer, last integer) RETURNS integer[] RETURN ARRAY(SELECT generate_series(first, last));
CREATE FUNCTION trues(answers boolean[]) RETURNS integer RETURN cardinality(array_positions(answers, true));

CREATE PROCEDURE add_and_probe(first integer, INOUT rightly bigint) LANGUAGE sql AS $$
    SELECT count(*) FROM generate_series(first, first + 999) i
    WHERE CASE WHEN bloom_table_might_contain('seen', i) THEN false
               WHEN NOT bloom_table_add('seen', i) THEN false
               WHEN NOT bloom_table_might_contain('seen', i) THEN false
               ELSE NOT bloom_table_add('seen', i) END$$;
CALL add_and_probe(1, NULL) \gset
SELECT is(:rightly, 1000, 'each call of a statement sees those before it, while the table grows');
BEGIN ISOLATION LEVEL SERIALIZABLE;
CALL add_and_probe(1001, NULL) \gset
COMMIT;
SELECT is(:rightly, 1000, 'also with one snapshot for the transaction');

CREATE FUNCTION stable_probe(key integer) RETURNS boolean STABLE LANGUAGE plpgsql
    AS $$BEGIN RETURN (SELECT bloom_table_might_contain('seen', key) FROM pg_am LIMIT 1); END$$;
SELECT ok(bool_and(bloom_table_add('seen', i) AND stable_probe(i)), 'and from within a stable function')
FROM generate_series(2001, 2010) i;

BEGIN;
DECLARE earlier CURSOR FOR SELECT bloom_table_might_contain('seen', 2011) AS maybe;
SELECT FROM bloom_table_add('seen', 2011);
FETCH earlier \gset
COMMIT;
SELECT ok(:'maybe', 'and from a cursor that was opened before');

DO $$
BEGIN
    FOR round IN 0..19 LOOP
        BEGIN
            PERFORM bloom_table_add_each('seen', keys(3000 + round * 100, 3099 + round * 100));
            ASSERT round % 2 = 0;
        EXCEPTION WHEN assert_failure THEN
        END;
    END LOOP;
END $$;
SELECT is(ARRAY(SELECT i FROM generate_series(3000, 4999) i WHERE bloom_table_might_contain('seen', i)),
          ARRAY(SELECT i FROM generate_series(3000, 4999) i WHERE i / 100 % 2 = 0), 'a rollback takes back its own keys only');

SELECT is(bloom_table_add_each('seen', keys(5001, 8000) || keys(5001, 8000)),
          array_fill(true, '{3000}') || array_fill(false, '{3000}'), 'the first of two equal keys is the new one');
SELECT throws_ok($$SELECT bloom_table_add_each('seen', '{9000,x}'::text[])$$, '22P02', NULL, 'a bad key fails its batch');
SELECT ok(bloom_table_add('seen', 9000), 'and leaves the others out');

SELECT FROM bloom_table_create('words', 'text', 1e-9);
SELECT is(array_agg(bloom_table_add(name, key)), '{f,t,t,f}', 'one call may meet tables of different key types')
FROM (VALUES ('seen'::regclass, '7'), ('words', '7'), ('words', '07'), ('seen', '07')) calls (name, key);
SELECT ok(bloom_table_might_contain('words', '7'::citext), 'citext probes a table of text');
SELECT throws_ok($$SELECT bloom_table_add('words', 'A'::citext)$$, '42804', NULL, 'but cannot go into one');

CREATE FUNCTION plan_of(query text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, WAL, FORMAT json) ' || query INTO plan;
    RETURN plan -> 0 -> 'Plan';
END $$;
SELECT is(plan_of($$SELECT bloom_table_add_each('seen', keys(1, 2000))$$) -> 'WAL Records', '0',
          'keys that are there write no WAL');
SELECT FROM bloom_table_add_each(bloom_table_create('roomy', 'integer', capacity => 1000), keys(1, 100));
SELECT is(mode() WITHIN GROUP (ORDER BY plan_of(format($$SELECT bloom_table_add('roomy', %s)$$, i)) -> 'WAL Bytes'), '77',
          'a new key logs only the bytes that it changes')
FROM generate_series(101, 109) i;

CREATE TABLE numbers AS SELECT generate_series(1, 2000) AS i;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT ok(plan @? '$.** ? (@."Node Type" == "Gather")' AND plan -> 'Actual Rows' = '1000', 'the leader of a parallel query can probe')
FROM plan_of($$SELECT FROM (SELECT i FROM numbers WHERE i % 2 = 0 OFFSET 0) s WHERE bloom_table_might_contain('seen', i)$$) plan;

CREATE FUNCTION used_memory() RETURNS numeric LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT sum(used_bytes) FROM pg_backend_memory_contexts); END';
SELECT cmp_ok(max(used) - min(used), '<', 50000.0, 'calls leave no memory behind in their statement')
FROM (SELECT used_memory() AS used FROM generate_series(1, 9000) i
      WHERE CASE WHEN bloom_table_might_contain('seen', i) OR bloom_table_add_each('seen', array_fill(i % 100 + 1, '{10}')) IS NOT NULL
                 THEN i % 3000 = 0 END OFFSET 1) samples;

-- A period is 50 seconds.
SELECT FROM bloom_table_create('recent', 'integer', 1e-9, 100, '100 s');
CREATE FUNCTION at(seconds integer) RETURNS regclass
    RETURN CASE WHEN set_config('bloomfilter.debug_clock', seconds::text, false) IS NOT NULL THEN 'recent'::regclass END;
SELECT FROM bloom_table_add_each(at(1000), keys(1, 300));
SELECT FROM bloom_table_add_each(at(1049), keys(301, 600));
SELECT is(ARRAY[trues(bloom_table_might_contain_each(at(1149), keys(1, 600))), trues(bloom_table_might_contain_each(at(1150), keys(1, 600)))],
          '{600,0}', 'a key lasts for expire_after at least, and half as long again at most');
SELECT is(ARRAY[trues(bloom_table_add_each(at(1149), keys(1, 100))), trues(bloom_table_might_contain_each(at(1249), keys(1, 600)))],
          '{0,100}', 'an add renews it');
SELECT is(ARRAY[trues(bloom_table_add_each(at(500), keys(1, 100) || keys(1001, 1100))),
                trues(bloom_table_might_contain_each(at(1249), keys(1, 100) || keys(1001, 1100)))],
          '{100,200}', 'a clock that steps back loses no key');
RESET bloomfilter.debug_clock;

SELECT FROM bloom_table_create('brief', 'integer', expire_after => '2 ms');
SELECT is(ARRAY[bloom_table_add('brief', 1), pg_sleep(0.004) IS NULL, bloom_table_might_contain('brief', 1)], '{t,f,f}',
          'time passes within a statement');
SELECT FROM bloom_table_create('lasting', 'integer', expire_after => '36500 days');
SELECT ok(bloom_table_add('lasting', 1) AND bloom_table_might_contain('lasting', 1), 'the longest expire_after works');
