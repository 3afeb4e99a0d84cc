-- What the index says to wrong use.
CREATE TEMPORARY TABLE names (id integer PRIMARY KEY, name text);
CREATE INDEX ON names USING bloomfilter (name) WITH (error_rate = 0);
CREATE INDEX ON names USING bloomfilter (name) WITH (error_rate = 5);
CREATE INDEX ON names USING bloomfilter (name) WITH (error_rate = 'low');
CREATE INDEX ON names USING bloomfilter (name) WITH (capacity = -5);
CREATE INDEX ON names USING bloomfilter (name) WITH (capacity = 1e12);
CREATE INDEX ON names USING bloomfilter (name) WITH (length = 80);
CREATE UNIQUE INDEX ON names USING bloomfilter (name);
CREATE INDEX ON names USING bloomfilter (name) INCLUDE (id);

CREATE INDEX taken ON names USING bloomfilter (name) WITH (ERROR_RATE = '1e-3', capacity = 5000);
ALTER INDEX taken SET (error_rate = 1);
CLUSTER names USING taken;
CREATE INDEX both_columns ON names USING bloomfilter (id, name) WITH (capacity = 5000);
SELECT bloom_index_might_contain('names', 'alice');
DROP INDEX both_columns;
SELECT bloom_index_might_contain('pg_class', 'alice');
SELECT bloom_index_might_contain('pg_tables', 'alice');
SELECT bloom_index_might_contain('names_pkey', 1);
SELECT bloom_index_contains(0, 1);
SELECT bloom_index_might_contain('taken', 1);
SELECT bloom_index_might_contain('taken', ARRAY['alice']);
SELECT bloom_index_gate('taken', 'alice'::text);

-- Growth and deleted keys call for no advice, since VACUUM sees to them.
INSERT INTO names SELECT i, i FROM generate_series(1, 30000) i;
VACUUM names;
DELETE FROM names;
VACUUM names;
SELECT index_name, table_name, key_type, target_error_rate, layers, stale_fraction, needs_reindex FROM bloom_indexes;

-- A build stops when it is cancelled: to its end, this one would write 20 GB.
SET statement_timeout = '100ms';
CREATE INDEX ON names USING bloomfilter (name) WITH (capacity = 1e10, error_rate = 1e-3);
RESET statement_timeout;
DROP TABLE names;

SELECT amvalidate(oid) FROM pg_opclass WHERE opcname = 'bloom_key_ops';
BEGIN;
CREATE OPERATOR CLASS wrong_ops FOR TYPE integer USING bloomfilter AS OPERATOR 1 =;
SELECT amvalidate(oid) FROM pg_opclass WHERE opcname = 'wrong_ops';
ALTER OPERATOR FAMILY wrong_ops USING bloomfilter ADD FUNCTION 1 (integer) hashint4(integer);
SELECT amvalidate(oid) FROM pg_opclass WHERE opcname = 'wrong_ops';
ROLLBACK;
