-- Creating filters, adding to them, growth, and what inspection says about it.

CREATE FUNCTION span(first int, last int) RETURNS int[] RETURN ARRAY(SELECT generate_series(first, last));
CREATE TABLE kinds AS SELECT unnest('{blocked,classic}'::text[]) AS kind;

SELECT ok(bloom_might_contain_all(f, span(1, 300000)) AND layers > 3 AND error_rate <= 0.01 AND
          abs(error_rate / (SELECT avg((f @> -i)::int) FROM generate_series(1, 300000) i) - 1) < 0.1 AND
          abs(estimated_keys - 300000) < 6000 AND estimated_keys = bloom_cardinality(f) AND bytes = length(f::bytea),
          kinds.kind || ' grows, keeps its rate and reports it')
FROM kinds, bloom_add_all(bloom_create(0.01, 100, kind), span(1, 300000)) f, bloom_info(f);

SELECT cmp_ok(max(error_rate), '<', 0.48::float8, kinds.kind || ' keeps the highest rate, with some left for growth')
FROM kinds, generate_series(1017, 5000, 250) room,
    bloom_info(bloom_add_all(bloom_create(0.5, room, kind), span(1, 3 * room)))
GROUP BY kinds.kind;

WITH RECURSIVE steps (key, f) AS (
    SELECT 0, bloom_create(0.01, 1) UNION ALL SELECT key + 1, f + (key + 1) FROM steps WHERE key < 1500)
SELECT ok(bool_and(bloom_might_contain_all(f, span(1, key)) AND (bloom_info(f)).error_rate <= 0.01),
          'the rate holds after each single add')
FROM steps;

SELECT ok(bloom_add_all(f, span(1, 5000)) = f AND f + 17 = f, kind || ': keys that it holds change nothing')
FROM kinds, bloom_add_all(bloom_create(0.01, 1000, kind), span(1, 5000)) f;
SELECT ok(f + NULL::int = f AND bloom_add_all(f, NULL::int[]) = f AND bloom_add_all(f, '{NULL}'::int[]) = f AND
          bloom_add_all(f, '{}'::int[]) = f, 'NULL keys change nothing')
FROM bloom_create() f;
SELECT ok(NULL::bloom + 1 IS NULL AND bloom_add_all(NULL, '{1}'::int[]) IS NULL, 'adding to NULL gives NULL');
SELECT ok(bloom_create(key_type => 'int') + '42' = bloom_create() + 42, 'a key type decides how text is read');
SELECT ok(bloom_create(kind => E' Classic\r\n') = bloom_create(kind => 'classic'), 'a kind may be in any case');
SELECT ok(layers = 1 AND bits = 64 AND bits_set = 64 AND error_rate = 1 AND target_error_rate IS NULL,
          'a filter of a fixed shape fills up and never grows')
FROM bloom_info(bloom_add_all(bloom_create_classic(64, 3), span(1, 5000)));

SELECT results_eq($$SELECT added, filter = bloom_add_all(f, '{2,3}'::int[])
                    FROM bloom_add(bloom_create(), 1) f, bloom_check_and_add(f, '{1,2,NULL,2,3}'::int[])$$,
                  $$VALUES ('{f,t,NULL,f,t}'::bool[], true)$$, 'a key is new only the first time');
SELECT ok(bloom_might_contain_all(filter, span(1, 20000)) AND NOT true = ANY (added[20001:]) AND
          (SELECT count(*) FROM unnest(added) new WHERE new) BETWEEN 19750 AND 20000, 'checking and adding across growth')
FROM bloom_check_and_add(bloom_create(0.01, 10), span(1, 20000) || span(1, 20000));
SELECT results_eq($$SELECT filter IS NULL, added FROM bloom_check_and_add(NULL, '{1}'::int[])$$,
                  $$VALUES (true, '{f}'::bool[])$$, 'nothing is certainly new to a NULL filter');

SELECT ok(p.bytes = i.bytes AND p.hashes = i.hashes, format('bloom_plan predicts %s at %s', p.kind, rate))
FROM unnest('{0.5,0.01,1e-9}'::float8[]) rate, bloom_plan(rate, 12345) p JOIN kinds USING (kind),
    bloom_info(bloom_create(rate, 12345, p.kind, 'text')) i;
SELECT is_empty($$
    SELECT key FROM kinds, bloom_add_all(bloom_create(0.2, 20, kind), span(1, 500)) f, generate_series(400, 800) key
    WHERE (f @> key) <> EXISTS (SELECT FROM bloom_explain(f, key) GROUP BY layer HAVING bool_and(is_set))$$,
    'bloom_explain gives the reason for each answer');

SELECT throws_ok($$SELECT bloom_create(0.01, 5e8)$$, '54000', NULL, 'a capacity past the size limit');
SELECT throws_ok($$SELECT bloom_agg(1, 1e-9, 1e12)$$, '54000', NULL, 'also in the aggregate');
SELECT throws_ok($$SELECT bloom_create_classic(1e12, 1)$$, '54000', NULL, 'and for a fixed shape');
