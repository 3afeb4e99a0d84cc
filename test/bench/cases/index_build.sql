-- The size of an index and the time to build it, beside a btree that has workers.
\ir ../index.sql
SELECT pg_prewarm(:'filter') AS warm \gset

SELECT bench.line('size, ' || label, btree::float8 / size, target,
                  format('%s, baseline %s', pg_size_pretty(size), pg_size_pretty(btree)))
FROM (VALUES ('built', :'filter', '>= 20'), ('grown from empty', :'grown', NULL)) t (label, tab, target),
    pg_relation_size(tab || '_idx') size, pg_relation_size(:'btree' || '_idx') btree;

BEGIN;
SELECT bench.once(format('CREATE INDEX ON %s (key)', :'filter')) AS btree_seconds \gset
SELECT bench.report('build', s[1], :btree_seconds, '>= 8', :n)
FROM bench.seconds(format('CREATE INDEX ON %s USING bloomfilter (key)', :'filter')) s;
SET LOCAL maintenance_work_mem = '8MB';
SELECT bench.report('build in 8 MB, beside the same btree', s[1], :btree_seconds, '>= 8', :n)
FROM bench.seconds(format('CREATE INDEX ON %s USING bloomfilter (key)', :'filter')) s;
ROLLBACK;
