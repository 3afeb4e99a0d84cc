-- The exact forms of the README and docs/recipes.md give the rows of plain SQL, and leave the
-- server free to join.  A form that it cannot join may scan the table once for each key.
SELECT plan(5);

CREATE TABLE users AS SELECT 'user' || i AS name FROM generate_series(1, 20000) i UNION ALL SELECT NULL;
CREATE TABLE signups AS SELECT 'user' || i AS name FROM generate_series(19001, 24000) i UNION ALL SELECT NULL;
CREATE TABLE taken AS SELECT bloom_agg(name) AS f FROM users;
ANALYZE users, signups, taken;

CREATE VIEW new_by_batch_filter AS
SELECT name FROM signups s
WHERE NOT EXISTS (SELECT FROM users u WHERE u.name = s.name AND (SELECT bloom_agg(name) FROM signups) @> u.name);

CREATE VIEW new_by_stored_filter AS
SELECT name FROM signups s
WHERE NOT EXISTS (SELECT FROM users u WHERE u.name = CASE WHEN (SELECT f FROM taken) @> s.name THEN s.name END);

CREATE VIEW new_by_plain_sql AS
SELECT name FROM signups s WHERE NOT EXISTS (SELECT FROM users u WHERE u.name = s.name);

CREATE FUNCTION plan_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan text;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    RETURN plan;
END $$;

CREATE TABLE forms (form) AS VALUES ('new_by_batch_filter'), ('new_by_stored_filter');

SELECT matches(plan_of('TABLE ' || form), '"Join Type": "(Right )?Anti"', form || ' is an anti join') FROM forms;
SELECT bag_eq('TABLE ' || form, 'TABLE new_by_plain_sql', form || ' is exact, with NULL names too') FROM forms;

DELETE FROM taken;
SELECT bag_eq('TABLE new_by_stored_filter', 'TABLE new_by_plain_sql', 'a missing filter calls no taken name new');
