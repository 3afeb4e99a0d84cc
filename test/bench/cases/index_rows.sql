-- An index probed for each row of a query, beside EXISTS on a btree.  For a small batch the
-- server looks each key up, and for a large one it joins.  One key in ten is present.
\ir ../index.sql
CREATE INDEX filter_beside_btree ON :btree USING bloomfilter (key);
CREATE TEMP TABLE inputs AS SELECT size, bench.batch(:n, size, 1) AS batch FROM unnest(ARRAY[:n / 500, :n / 4]) size;
VACUUM :btree;
SET bloomfilter.enable_skipping = off; -- the btree is timed alone

SELECT concat_ws(E'\n',
    format('%s keys: %s', size, bench.plan(plain)),
    bench.report('each row', s[2], s[1], '>= 1', size),
    bench.report('each row, grown from empty', s[3], s[1], '>= 1', size),
    bench.report('each row, exact', s[4], s[1], '>= 1', size),
    bench.report('an array', s[5], s[1], '>= 1', size))
FROM inputs, format('SELECT count(*) FROM %s b WHERE %%s', batch) query,
    format(query, format('EXISTS (SELECT FROM %s t WHERE t.key = b.key)', :'btree')) plain,
    bench.seconds(plain,
        format(query, format('bloom_index_might_contain(%L, key)', :'filter' || '_idx')),
        format(query, format('bloom_index_might_contain(%L, key)', :'grown' || '_idx')),
        format(query, $$bloom_index_contains('filter_beside_btree', key)$$),
        format('SELECT bloom_index_might_contain_each(%L, ARRAY(TABLE %s))', :'filter' || '_idx', batch)) s;

DROP INDEX filter_beside_btree;
