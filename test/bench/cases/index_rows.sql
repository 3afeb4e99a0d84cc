-- A probe of an index for each row of a query, and for arrays, beside a btree.
\ir ../index.sql
SELECT bench.table_of('index_probes_' || :n,
                      format('TABLE %s LIMIT 500000', bench.probes('text', :n))) AS probes \gset
SELECT count(*) AS rows FROM :probes \gset
CREATE INDEX filter_beside_btree ON :btree USING bloomfilter (key);

-- The planner would rather hash one whole table.
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_hashagg = off;
SET enable_sort = off;
SET enable_memoize = off;

SELECT concat_ws(E'\n',
    bench.report('each row', s[2], s[1], '>= 10', :rows),
    bench.report('each row, grown from empty', s[3], s[1], '>= 3', :rows),
    bench.report('each row, exact', s[4], s[1], '>= 1', :rows),
    bench.report('an array', s[5], s[1], '>= 10', :rows))
FROM format($$SELECT count(*) FROM %s p WHERE %%s$$, :'probes') query, bench.seconds(
    format(query, format('EXISTS (SELECT FROM %s t WHERE t.key = p.key)', :'btree')),
    format(query, format('bloom_index_might_contain(%L, key)', :'filter' || '_idx')),
    format(query, format('bloom_index_might_contain(%L, key)', :'grown' || '_idx')),
    format(query, $$bloom_index_contains('filter_beside_btree', key)$$),
    format('SELECT bloom_index_might_contain_each(%L, ARRAY(TABLE %s))', :'filter' || '_idx', :'probes')) s;

DROP INDEX filter_beside_btree;
