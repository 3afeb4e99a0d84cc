-- Random joins give the same rows with gates and without.
SELECT plan(4);
\ir gate_compare.psql
SELECT setseed(0.25) AS seeded \gset

CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text VOLATILE
RETURN choices[1 + floor(random() * cardinality(choices))];

CREATE FUNCTION large_side() RETURNS text VOLATILE RETURN pick(
    'plain', 'keyed', 'parted', 'parted', 'elder', 'united', '(SELECT id, coalesce(a, 10) AS a, b FROM plain)',
    '(SELECT * FROM parted WHERE a IN (10, 20, 3000))', '(SELECT * FROM keyed WHERE b = (SELECT max(b) FROM few))');

CREATE FUNCTION small_side() RETURNS text VOLATILE RETURN pick(
    'few', 'few', 'strangers', 'strangers', '(SELECT * FROM strangers WHERE id > 1000)', '(SELECT DISTINCT * FROM few)',
    '(SELECT * FROM (VALUES (1, 5990, 7), (2, 1, NULL)) v (id, a, b))', '(SELECT id, 10 AS a, b FROM strangers)',
    '(TABLE strangers UNION ALL TABLE few)', '(SELECT * FROM keyed WHERE id = 300)',
    '(WITH kept AS MATERIALIZED (TABLE strangers) TABLE kept)');

-- Only a join to a small side may have a condition that no hash join takes.
CREATE FUNCTION condition(one text, other text, has_small_side boolean) RETURNS text VOLATILE
RETURN format(CASE WHEN has_small_side AND random() < 0.3
    THEN pick('%1$s.a = %2$s.a OR %1$s.b = %2$s.b', '%1$s.a = %2$s.a OR %2$s.b = 7', '%2$s.a IN (%1$s.a, 3000)',
              '%2$s.a = ANY (ARRAY[%1$s.a, %1$s.b])', '%1$s.a IS NOT DISTINCT FROM %2$s.a')
    ELSE pick('%1$s.a = %2$s.a', '%1$s.a = %2$s.a', '%1$s.a = %2$s.a', '%1$s.b = %2$s.a', 'coalesce(%1$s.a, 30) = %2$s.a',
              '%1$s.a = %2$s.a AND %1$s.id = %2$s.id', '%1$s.id = %2$s.id AND %2$s.a = 20', '%1$s.a = %2$s.a AND %1$s.id > 1')
    END, one, other);

CREATE FUNCTION random_query() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    s text := small_side() || ' s';
    l text := large_side() || ' l';
    third_is_small boolean := random() < 0.5;
    t text := CASE WHEN third_is_small THEN small_side() ELSE large_side() END || ' t';
    first_join text := pick('JOIN', 'JOIN', 'LEFT JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN');
    second_join text := pick('JOIN', 'LEFT JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN');
    s_l text := condition('s', 'l', first_join <> 'FULL JOIN');
    s_t text := condition('s', 't', second_join <> 'FULL JOIN');
    t_l text := condition('t', 'l', third_is_small AND second_join <> 'FULL JOIN');
    exists text := pick('EXISTS', 'NOT EXISTS');
BEGIN
    RETURN pick(
        format('SELECT s.*, l FROM %s %s %s ON %s', s, first_join, l, s_l),
        format('SELECT s.a, l.b, t.id FROM %s %s %s ON %s %s %s ON %s', s, first_join, l, s_l, second_join, t, pick(s_t, t_l)),
        format('SELECT s.a, l.b, t.id FROM %s %s (%s %s %s ON %s) ON %s', s, first_join, l, second_join, t, t_l, s_l),
        format('SELECT s.a, l.b, t.id FROM %s %s %s ON %s %s %s ON %s', t, second_join, s, s_t, first_join, l, s_l),
        format('SELECT s.id, t.b FROM %s %s %s ON %s WHERE %s (SELECT FROM %s WHERE %s)', s, second_join, t, s_t, exists, l, s_l),
        format('SELECT l.* FROM %s WHERE %s (SELECT FROM %s WHERE %s)', l, exists, s, s_l),
        format('SELECT s.id, (SELECT sum(l.id) FROM %s JOIN %s ON %s WHERE %s) FROM %s', t, l, condition('t', 'l', third_is_small),
               pick(s_l, s_t), s),
        format('SELECT * FROM %s LEFT JOIN LATERAL (SELECT l.*, s.id AS outer_id FROM %s WHERE %s %s) l ON true',
               s, l, s_l, pick('', 'OFFSET 0', 'ORDER BY l.id LIMIT 1')));
END $$;

CREATE FUNCTION random_settings(parallel text) RETURNS text VOLATILE RETURN concat_ws(' ',
    pick('', '', '', 'enable_hashjoin=off', 'enable_hashjoin=off enable_nestloop=off', 'enable_nestloop=off', 'enable_seqscan=off'),
    pick('', '', 'enable_partitionwise_join=on enable_partitionwise_aggregate=on', 'join_collapse_limit=1', 'geqo_threshold=2'),
    pick('', '', 'bloomfilter.enable_join_filters=on bloomfilter.debug_force_filters=on'),
    CASE WHEN random() < 0.05 THEN parallel || pick('', 'parallel_leader_participation=off') END);

CREATE TABLE queries AS SELECT random_query() AS query, random_settings(:'parallel') AS settings FROM generate_series(1, 120);
CREATE TABLE trials AS SELECT difference(query, settings), plan_of(query, settings) AS plan FROM queries;

SELECT is_empty('SELECT difference FROM trials WHERE difference IS NOT NULL', 'gates change no result');
SELECT cmp_ok(count(*), '>', 30::bigint, 'a gate closed in many queries') FROM trials WHERE closings_in(plan) > 0;
SELECT cmp_ok(count(*), '>', 10::bigint, 'in many it had the keys of a join')
FROM trials WHERE closings_in(plan) > 0 AND plan::text LIKE '%ANY Bloom Keys%';
SELECT cmp_ok(count(*), '>', 10::bigint, 'in many there were rows behind a gate') FROM trials
WHERE plan @? 'strict $.** ? (@."Custom Plan Provider" == "Bloom Gate" && @."Actual Rows" > 0)';
