-- A filter before a function that asks another server whether a key is among a million,
-- beside a call for each key and beside a local copy of the list.  One key in ten is listed.
SET client_min_messages = warning;
SELECT bench.btree('text', 1000000) AS list, bench.filter('text', 1000000) AS filter,
       bench.batch(1000000, 10000, 1) AS batch, current_setting('unix_socket_directories') AS socket \gset
VACUUM :list, :batch;

BEGIN;
CREATE EXTENSION postgres_fdw;
CREATE SERVER remote FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host :'socket', dbname :'DBNAME');
CREATE USER MAPPING FOR CURRENT_USER SERVER remote;
CREATE FOREIGN TABLE remote_list (key text) SERVER remote OPTIONS (table_name :'list');
CREATE FUNCTION is_on_remote_list(wanted text) RETURNS boolean COST 10000
RETURN EXISTS (SELECT FROM remote_list WHERE key = wanted);

SELECT format('filter %s, copy %s', pg_size_pretty(pg_total_relation_size(:'filter')),
              pg_size_pretty(pg_total_relation_size(:'list')));
SELECT bench.versus('beside ' || label,
    format(query, format('is_on_remote_list(key) AND (SELECT f FROM %s) @> key', :'filter')), format(query, condition))
FROM format('SELECT count(*) FROM %s WHERE %%s', :'batch') query,
    (VALUES ('a call for each key', 'is_on_remote_list(key)'),
            ('a local copy', format('key IN (TABLE %s)', :'list'))) v (label, condition);
ROLLBACK;
