-- A counting filter of 100,000 keys in which one key is added and removed, beside a table.
SELECT bench.keys('text', 100000) AS keys \gset
BEGIN;
CREATE TABLE online AS SELECT bloom_agg(key, 0.001, 110000, 'counting') AS f FROM :keys;
CREATE TABLE sessions AS TABLE :keys;
CREATE INDEX ON sessions (key);

SELECT format('filter %s, table %s', pg_size_pretty(pg_total_relation_size('online')),
              pg_size_pretty(pg_total_relation_size('sessions')));
SELECT bench.compare('add a key and remove it, times as long',
    $$UPDATE online SET f = f + 'ann'; UPDATE online SET f = f - 'ann'$$,
    $$INSERT INTO sessions VALUES ('ann'); DELETE FROM sessions WHERE key = 'ann'$$, NULL, 1);
ROLLBACK;
