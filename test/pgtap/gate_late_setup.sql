-- A scan that is set up when its gate first opens acts as if it had been from the start.
SELECT plan(6);

CREATE TABLE halves (k int, v int) PARTITION BY RANGE (v);
CREATE TABLE first_half PARTITION OF halves FOR VALUES FROM (0) TO (1000);
CREATE TABLE second_half PARTITION OF halves FOR VALUES FROM (1000) TO (2000);
INSERT INTO halves SELECT n, n FROM generate_series(0, 1999) n;
CREATE INDEX ON halves USING bloomfilter (k);
CREATE TABLE numbers AS SELECT n, n AS copy FROM generate_series(0, 9999) n;
CREATE INDEX numbers_btree ON numbers (n);
CREATE INDEX ON numbers USING bloomfilter (n);
ANALYZE halves, numbers;

-- The partitions share the subquery's plan, whose hash table stays until it hears of a new x.
SET enable_sort = off;
SELECT results_eq(format('SELECT (SELECT v FROM halves WHERE k = x AND %s) FROM (VALUES (1), (1001)) o (x)', condition),
                  'VALUES (1), (1001)', description) FROM (VALUES
    ('(v IN (SELECT max(copy) AS copy FROM numbers WHERE copy = x GROUP BY n + 1 OFFSET 0)) IS TRUE',
     'a hashed subquery learns of a parameter that changed before the scan was set up'),
    ('(SELECT v = copy FROM (SELECT max(copy) AS copy FROM numbers WHERE copy = x GROUP BY n + 1 OFFSET 0) s)',
     'and so does one that runs for each row')) v (condition, description);
RESET enable_sort;

BEGIN;
DECLARE waiting CURSOR FOR SELECT copy FROM numbers WHERE n = 5;
SELECT throws_ok('DROP INDEX numbers_btree', '55006', NULL, 'a cursor that has not started is using its btree');
SELECT results_eq('FETCH ALL FROM waiting', 'VALUES (5)', 'and finds its row');
COMMIT;

CREATE FUNCTION private(n int) RETURNS int LANGUAGE plpgsql STABLE AS 'BEGIN RETURN n; END';
REVOKE ALL ON FUNCTION private FROM PUBLIC;
CREATE FUNCTION fetch_as_another(query text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    handed_over refcursor;
    result int;
BEGIN
    OPEN handed_over FOR EXECUTE query;
    SET LOCAL ROLE pg_monitor;
    FETCH handed_over INTO result;
    ASSERT current_user = 'pg_monitor';
    RESET ROLE;
    RETURN result;
END $$;
SELECT is(fetch_as_another('SELECT copy FROM numbers WHERE n = 5 AND private(copy) = 5'), 5,
          'a condition''s functions need the rights of whoever opened the cursor');
SELECT is(fetch_as_another('SELECT copy FROM numbers WHERE n = private(5)'), 5, 'and so do a key''s');
