-- Creating filters, adding to them, growth, and what inspection says about it.
SELECT plan(18);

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

SELECT ok(bloom_might_contain_all(filter, span(1, 20000)) AND NOT true = ANY (added[20001:]) AND
          (SELECT count(*) FROM unnest(added) new WHERE new) BETWEEN 19750 AND 20000, 'checking and adding across growth')
FROM bloom_check_and_add(bloom_create(0.01, 10), span(1, 20000) || span(1, 20000));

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
