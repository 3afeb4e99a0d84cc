-- What filter tables say to wrong use.
\set SHOW_CONTEXT never
SELECT bloom_table_create(NULL, 'text');
SELECT bloom_table_create('two words', 'text');
SELECT bloom_table_create('nowhere.seen', 'text');
SELECT bloom_table_create('seen', NULL);
SELECT bloom_table_create('seen', 'record');
SELECT bloom_table_create('seen', 'point');
SELECT bloom_table_create('seen', 'text', 100000, 0.01);
SELECT bloom_table_create('seen', 'text', 1e-9, 1e12);
SELECT bloom_table_create('seen', 'text', expire_after => '0');
SELECT bloom_table_create('seen', 'text', expire_after => '1 month');

SELECT bloom_table_create('seen', 'integer', capacity => 1);
SELECT bloom_table_create('seen', 'integer');
SELECT bloom_table_add(NULL, 1);
SELECT bloom_table_add(0, 1);
SELECT bloom_table_add('pg_am', 1);
SELECT bloom_table_might_contain('seen_pkey', 1);
SELECT bloom_table_add('seen', true);
BEGIN READ ONLY;
SELECT bloom_table_add('seen', 1);
ROLLBACK;

BEGIN;
ALTER TABLE seen ADD note text;
SELECT bloom_table_might_contain('seen', 1);
ROLLBACK;
BEGIN;
CREATE TRIGGER quiet BEFORE UPDATE ON seen FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
SELECT bloom_table_add('seen', 1);
ROLLBACK;

SELECT FROM bloom_table_add_each('seen', ARRAY(SELECT generate_series(1, 200)));
\set VERBOSITY terse
UPDATE seen SET fingerprints = set_bit(fingerprints, 99, 1 - get_bit(fingerprints, 99));
\set VERBOSITY default
DELETE FROM seen WHERE id = 0;
SELECT bloom_table_info('seen');
SELECT bloom_table_row_is_valid(0, '', '\x02');
SELECT bloom_table_row_is_valid(0, '', '\x01');
DROP TABLE seen;
