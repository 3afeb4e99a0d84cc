-- A map finds arrays, jsonb values and words by their contents.
SELECT plan(52);
\ir map_compare.psql
SELECT setseed(0.13) \gset

CREATE TABLE arrays (id serial, a numeric[], pad padding) WITH (fillfactor = 10);
PREPARE fill_arrays AS
INSERT INTO arrays (a) SELECT unnest(ARRAY[
    NULL, '{}', '{NULL}', '{NULL,NULL}', '{1}', '{1.0}', '{1,1,1}', '{1,NULL}', '{NULL,2}', '{1,2}', '{2,1}', '{1,2,3}',
    '[0:1]={1,2}', '[-5:-5]={3}', '{{1,2},{3,4}}', '{{1,NULL},{NULL,4.00}}', '{{{{{{5}}}}}}', '{NaN}', '{0,NaN}',
    ARRAY(SELECT generate_series(1, 63))::text, ARRAY(SELECT generate_series(1, 65))::text,
    ARRAY(SELECT generate_series(130, 1, -1))::text])::numeric[];
EXECUTE fill_arrays;
CREATE INDEX ON arrays USING bloommap (a);
EXECUTE fill_arrays;

CREATE DOMAIN numerics AS numeric[];
SELECT agrees(each_probe('arrays', condition), 'arrays: ' || condition)
FROM unnest(ARRAY['t.a = p.a', 't.a @> p.a', 'p.a <@ t.a', 't.a && p.a', 'p.a && t.a', $$t.a @> p.a AND t.a && '{2,4}'$$,
                  $$t.a @> p.a AND t.a @> '{}'$$, $$(t.a @> p.a OR t.a = '{}')$$,
                  $$t.a @> ANY (ARRAY[p.a::numerics, NULL::numerics, '{3,4}'::numerics])$$, $$t.a && ANY (ARRAY['{}'::numerics, p.a::numerics])$$]) condition;
SELECT agrees($$SELECT id FROM arrays WHERE a @> '{}'$$, 'every array contains the empty one');
SELECT agrees($$SELECT id FROM arrays WHERE a @> '{5,130}'$$, 'all elements narrow the search', 2);
SELECT is(compare(query), (NULL::text, 0::bigint, 0::bigint), 'no page is read: ' || query)
FROM unnest(ARRAY[$$'{}'$$, $$'{NULL}'$$, '(SELECT NULL::numeric[])']) operand,
     format('SELECT id FROM arrays WHERE a && %s', operand) query;

-- Few names and scalars, so that random values often contain each other.
CREATE FUNCTION random_json(depth int) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    scalars jsonb := '[1, 1.0, 0, -0.0, 1e2, 100, "1", "a", "b", "", true, false, null]';
    choice float8 := random();
    members int := floor(random() * 4);
BEGIN
    IF depth = 0 OR choice < 0.25 THEN
        RETURN scalars -> floor(random() * jsonb_array_length(scalars))::int;
    ELSIF choice < 0.6 THEN
        RETURN (SELECT coalesce(jsonb_agg(random_json(depth - 1)), '[]') FROM generate_series(1, members));
    END IF;
    RETURN (SELECT coalesce(jsonb_object_agg(('{a,b,"",1}'::text[])[1 + floor(random() * 4)], random_json(depth - 1)), '{}')
            FROM generate_series(1, members));
END $$;

-- A value that the given one contains.
CREATE FUNCTION part_of(whole jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE jsonb_typeof(whole)
        WHEN 'array' THEN (SELECT coalesce(jsonb_agg(part_of(value) ORDER BY random()), '[]')
                           FROM jsonb_array_elements(whole) WHERE random() < 0.7)
        WHEN 'object' THEN (SELECT coalesce(jsonb_object_agg(key, part_of(value)), '{}')
                            FROM jsonb_each(whole) WHERE random() < 0.7)
        ELSE whole END;
END $$;

CREATE TABLE json_values AS
SELECT row_number() OVER () AS id, j, part_of(j) AS part, random_json(1) AS other
FROM (SELECT unnest(ARRAY[
          NULL, 'null', '"a"', '["a"]', '[["a"]]', '1', '[1.00]', '[]', '{}', '[[]]', '[{}]', '{"a":{}}', '{"a":[]}',
          '{"a":null}', '{"a":"b"}', '{"b":"a"}', '{"a":["b"]}', '{"a":{"b":1}}', '{"b":{"a":1}}', '{"a":{"a":1}}',
          '[{"a":1},2]', '[{"a":1},{"b":1}]', '[{"a":1,"b":1}]', '{"a":{"b":1},"b":2}', '{"a":[{"b":1},3]}',
          '{"é":"é"}', '1e400', '[1e-400]', repeat('[{"a":', 200) || '7' || repeat('}]', 200)])::jsonb
      UNION ALL SELECT random_json(3) FROM generate_series(1, 90)) v (j);
CREATE TABLE name_lists AS
SELECT id, names::text[] FROM unnest(ARRAY[NULL, '{}', '{NULL}', '{a}', '{a,NULL}', '{a,b}', '{b,zz}', '{""}', '{1}', '{é}',
                                           '{{a,b},{1,a}}', '{null}', '{"null",true}']) WITH ORDINALITY u (names, id);

CREATE TABLE jsonb_path_ops (id int, j jsonb, pad padding) WITH (fillfactor = 10);
CREATE TABLE jsonb_ops (LIKE jsonb_path_ops) WITH (fillfactor = 10);
CREATE INDEX ON jsonb_ops USING bloommap (j jsonb_ops);
INSERT INTO jsonb_ops SELECT id, j FROM json_values;
INSERT INTO jsonb_path_ops SELECT id, j FROM json_values;
CREATE INDEX ON jsonb_path_ops USING bloommap (j);

SELECT agrees(each_probe(class, condition, 'json_values'), format('%s: %s', class, condition))
FROM unnest('{jsonb_path_ops,jsonb_ops}'::text[]) class,
     unnest(ARRAY['t.j = p.j', 't.j @> p.j', 't.j @> p.part', 'p.other <@ t.j', 't.j @> p.part AND t.j @> p.other',
                  't.j = ANY (ARRAY[p.j, NULL, p.other])', 't.j @> ANY (ARRAY[p.part, p.other])',
                  't.j @> ANY (ARRAY[NULL, p.other, p.j])']) condition;
SELECT agrees(each_probe('jsonb_ops', condition, 'name_lists'), condition)
FROM unnest(ARRAY['t.j ? p.names[1]', 't.j ? ANY (p.names)', 't.j ?| p.names', 't.j ?& p.names',
                  $$t.j ?& p.names AND t.j @> '{"a":{}}'$$]) condition;
SELECT agrees(format($$SELECT id FROM %s WHERE j @> '{"é":"é"}'$$, class), class || ' narrows', 1)
FROM unnest('{jsonb_path_ops,jsonb_ops}'::text[]) class;
SELECT agrees($$SELECT id FROM jsonb_ops WHERE j ? 'é'$$, 'a name narrows', 1);

-- Values that are compressed, stored out of line, or both.  A row's keys fill the pending list several times.
CREATE TABLE large (id int, t text, b bytea, a int[], j jsonb, words text, pad padding) WITH (fillfactor = 10);
ALTER TABLE large ALTER pad SET STORAGE PLAIN, ALTER b SET STORAGE EXTERNAL;
PREPARE fill_large AS
INSERT INTO large
SELECT id, repeat('x', size) || id, (repeat('x', size) || id)::bytea,
       ARRAY(SELECT id * 1000000 + generate_series(1, size)),
       (SELECT jsonb_object_agg(id || '_' || i, i) FROM generate_series(1, size / 10) i),
       (SELECT string_agg(id || '_' || i, ' ') FROM generate_series(1, size / 10) i)
FROM unnest('{10,3000,100000}'::int[]) WITH ORDINALITY u (size, place), LATERAL (SELECT place::int + $1 AS id) i;
EXECUTE fill_large(0);
CREATE INDEX large_map ON large USING bloommap (t, b, a, j jsonb_ops, bloom_words(words));
EXECUTE fill_large(3);
SELECT cmp_ok(entries, '>', 260000::bigint, 'the rows have that many keys') FROM bloom_map_info('large_map');
SELECT agrees(each_probe('large', condition), 'large values: ' || condition, 6)
FROM unnest(ARRAY['t.t = p.t', $$t.t = p.t || ''$$, 't.b = p.b', 't.a = p.a', 't.a @> p.a[1:70]', 't.j @> p.j',
                  't.a @> p.a[cardinality(p.a):]', $$t.j ? (p.id || '_1')$$,
                  $$bloom_words(t.words) @> ARRAY[p.id || '_1']$$]) condition;

-- A search by && counts the page once for each of its hashes that the index has.  A few elements share one.
CREATE TABLE one_row (a int[]);
CREATE INDEX one_row_map ON one_row USING bloommap (a);
INSERT INTO one_row SELECT ARRAY(SELECT generate_series(1, 100000));
PREPARE all_elements (text) AS
SELECT ok(problem IS NULL AND pages = entries AND entries > 99990, 'each of 100,000 elements is found: ' || $1)
FROM compare('SELECT 1 FROM one_row WHERE a && ARRAY(SELECT generate_series(1, 100000))'), bloom_map_info('one_row_map');
EXECUTE all_elements('grown');
REINDEX INDEX one_row_map;
EXECUTE all_elements('built');

-- bloom_words against a regular expression.
CREATE TABLE texts AS
SELECT (SELECT coalesce(string_agg(CASE WHEN random() < 0.1 THEN (ARRAY['é', '€', '😀', U&'\00A0'])[1 + floor(random() * 4)]
                                        ELSE chr(1 + floor(random() * 127)::int) END, ''), '')
        FROM generate_series(1, length)) AS text
FROM generate_series(0, 300) length
UNION ALL SELECT repeat(filler, length) || 'ab c' FROM unnest('{" ",x}'::text[]) filler, generate_series(65533, 65538) length
UNION ALL SELECT repeat('a ', 1000) || 'a';
SELECT is(count(*) FILTER (WHERE bloom_words(text) = ARRAY(SELECT word[1] FROM regexp_matches(
              text COLLATE "C", '[0-9A-Za-z_\u0080-\U0010FFFF]+', 'g') word)), 314::bigint, 'bloom_words finds the words')
FROM texts;
