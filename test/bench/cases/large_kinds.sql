-- The counting, cuckoo and static kinds at their largest, and whether they hold their keys.
\ir ../large_build.psql

SELECT pg_temp.build('100M keys', 'static', NULL, 100000000, 100000000);

CALL pg_temp.use_one_worker();
SELECT pg_temp.build('140M keys, one worker', 'static', NULL, 140000000, 140000000);
SELECT pg_temp.build('140M rows, one worker', 'cuckoo', NULL, 140000000, 139000000);
SELECT pg_temp.build('140M, a capacity, one worker', 'cuckoo', 140000000, 140000000, 139000000);
SELECT pg_temp.build('140M rows, one worker', 'counting', NULL, 140000000, 20000000);
