-- What the index's cases share: logged tables of the same text keys, as many as the
-- largest size, with a btree, with a filter, with one that grew, and with no index.
SET client_min_messages = warning;
SELECT max(n) AS n FROM unnest(:'sizes'::bigint[]) n \gset

CREATE OR REPLACE FUNCTION bench.indexed(name text, n bigint) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    tab text := format('%s_%s', name, n);
    indexing text := format('CREATE INDEX %1$s_idx ON %1$s USING %2$s (key)', tab,
                            CASE name WHEN 'btree' THEN 'btree' ELSE 'bloomfilter' END);
BEGIN
    IF to_regclass(tab) IS NULL THEN
        EXECUTE format('CREATE TABLE %s (key text)', tab);
        IF name = 'grown' THEN EXECUTE indexing; END IF;
        EXECUTE format('INSERT INTO %s TABLE %s', tab, bench.keys('text', n));
        IF name <> 'grown' THEN EXECUTE indexing; END IF;
        EXECUTE format('ANALYZE %s', tab);
    END IF;
    PERFORM pg_prewarm(tab || '_idx');
    RETURN tab;
END $$;

SELECT bench.indexed('btree', :n) AS btree \gset
SELECT bench.indexed('filter', :n) AS filter \gset
SELECT bench.indexed('grown', :n) AS grown \gset

-- So that the btree answers from its own pages.
VACUUM :btree;
