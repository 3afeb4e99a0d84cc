-- A self-sized filter of 200 million distinct keys, in each plan.
\ir ../large_build.psql

SELECT pg_temp.build('serial', 'blocked', NULL, 200000000, 200000000);
SET enable_sort = off;
SELECT pg_temp.build('hashed', 'blocked', NULL, 200000000, 200000000);
CALL pg_temp.use_one_worker();
SELECT pg_temp.build('one worker', 'blocked', NULL, 200000000, 200000000);
