-- Cursors over gates: moving both ways, outliving their transaction, and WHERE CURRENT OF.
SELECT plan(16);
\ir gate_compare.psql

CREATE FUNCTION cursor_shapes(query text) RETURNS text[] LANGUAGE sql AS $$
    SELECT shapes_in(plan_of('DECLARE explained SCROLL CURSOR FOR ' || query))
$$;

-- The ids that these moves come to, with 0 for no row.
CREATE FUNCTION walk(query text, moves text[]) RETURNS int[] LANGUAGE plpgsql AS $$
DECLARE
    move text;
    id int;
    ids int[];
BEGIN
    EXECUTE 'DECLARE walker SCROLL CURSOR FOR ' || query;
    FOREACH move IN ARRAY moves LOOP
        EXECUTE format('FETCH %s FROM walker', move) INTO id;
        ids := ids || coalesce(id, 0);
    END LOOP;
    EXECUTE 'CLOSE walker';
    RETURN ids;
END $$;

\set moves '{NEXT,NEXT,NEXT,PRIOR,PRIOR,LAST,NEXT,PRIOR,FIRST,PRIOR,ABSOLUTE 2}'
SELECT is(walk(query, :'moves'), '{1,2,500,2,1,500,0,500,1,0,2}', description) FROM (VALUES
    ('SELECT id FROM plain WHERE a IN (10, 20, 5000)', 'a scroll cursor'),
    ('SELECT id FROM parted WHERE a IN (10, 20, 5000)', 'past a partition whose scan was never set up'),
    ('SELECT id + 0 FROM parted WHERE a = ANY (ARRAY(VALUES (10), (20), (5000)))', 'past one that is asked on arrival'),
    ('SELECT id FROM keyed WHERE a IN (10, 20, 5000) ORDER BY a', 'over a btree')) v (query, description);
SELECT is(walk('SELECT id FROM parted WHERE a = -1', '{LAST,PRIOR,FIRST,NEXT}'), '{0,0,0,0}', 'with every gate closed');
SELECT is(lacking('Append > Bloom Gate', shapes) IS NULL AND 'Materialize' <> ALL (shapes), true, 'no rows are stored for this')
FROM cursor_shapes('SELECT id FROM parted WHERE a IN (10, 20, 5000)') shapes;

BEGIN;
DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT id FROM parted WHERE a IN (10, 20, 5000, 7);
MOVE 2 IN held;
INSERT INTO parted VALUES (300, 7, 7);
COMMIT;
MOVE ABSOLUTE 0 IN held;
SELECT results_eq('FETCH ALL FROM held', 'VALUES (1), (2), (500)', 'a held cursor has the rows of its snapshot');
CLOSE held;

-- Marks the cursor's rows one at a time, and returns the id that each UPDATE found.
CREATE FUNCTION mark_each(tab text, query text, shape text, settings text DEFAULT '') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    before text := change_settings(settings);
    problem text := lacking(shape, shapes_in(plan_of('DECLARE explained CURSOR FOR ' || query)));
    marker refcursor := 'marker';
    marked text;
    ids text[];
BEGIN
    OPEN marker FOR EXECUTE query;
    LOOP
        MOVE marker;
        EXIT WHEN NOT FOUND;
        EXECUTE format($q$WITH u AS (UPDATE %s SET b = -1 WHERE CURRENT OF marker RETURNING id) SELECT string_agg(id::text, '+') FROM u$q$, tab)
        INTO marked;
        ids := ids || marked;
    END LOOP;
    CLOSE marker;
    PERFORM change_settings(before);
    RETURN coalesce(problem, array_to_string(ids, ' ', 'none'));
END $$;

VACUUM keyed;
CREATE TABLE wanted AS SELECT bloom_agg(id) AS f FROM plain;
SELECT is(mark_each(tab, format('SELECT %s FROM %s WHERE a IN (10, 20, 5000) %s', columns, tab, rest), shape, settings),
          '1 2 500', 'WHERE CURRENT OF ' || description) FROM (VALUES
    ('keyed', 'a', '', 'Bloom Gate > Index Only Scan', 'enable_seqscan=off enable_bitmapscan=off', 'an index-only scan'),
    ('keyed', 'id + 1', '', 'Bloom Gate > Bitmap Heap Scan', 'enable_seqscan=off enable_indexscan=off', 'a bitmap scan'),
    ('plain', '*', '', 'Bloom Gate > Seq Scan', '', 'a sequential scan'),
    ('plain', '', 'AND now() IS NOT NULL', 'Bloom Gate > Result', '', 'a scan with a condition that is tested once'),
    ('plain', 'id', 'AND (SELECT f FROM wanted) @> id', 'Bloom Gate > Bloom Scan', 'bloomfilter.debug_force_filters=on', 'a batch scan'),
    ('parted', '*', '', 'Append > Bloom Gate', '', 'partitions, of which one is skipped'),
    ('parted', 'id', 'FOR UPDATE', 'LockRows, Append > Bloom Gate', '', 'the same with FOR UPDATE'),
    ('elder', 'id', '', 'Append > Bloom Gate', '', 'a table and its child')) v (tab, columns, rest, shape, settings, description);

BEGIN;
DECLARE back SCROLL CURSOR FOR SELECT id FROM parted WHERE a IN (30, 5010);
MOVE LAST IN back;
MOVE PRIOR IN back;
DELETE FROM parted WHERE CURRENT OF back;
COMMIT;
SELECT results_eq('SELECT id FROM parted WHERE id IN (3, 501)', 'VALUES (501)', 'after a step back into another partition');
