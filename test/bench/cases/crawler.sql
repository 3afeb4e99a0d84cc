-- A crawler that has seen a million URLs keeps them in a filter, beside a table of the URLs
-- and one of their MD5 hashes.  All are logged.  Nearly all URLs of a batch are new.
SELECT bench.keys('url', 1000000) AS urls \gset
BEGIN;
CREATE TABLE seen AS SELECT bloom_agg(key, 0.001, 2000000) AS f FROM :urls;
CREATE TABLE pages AS SELECT key AS url FROM :urls;
CREATE TABLE hashes AS SELECT md5(key)::uuid AS hash FROM :urls;
ALTER TABLE pages ADD PRIMARY KEY (url);
ALTER TABLE hashes ADD PRIMARY KEY (hash);

CREATE FUNCTION claim_urls(batch text[]) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    checked record;
BEGIN
    PERFORM FROM seen FOR UPDATE;
    SELECT c.* INTO STRICT checked FROM seen, bloom_check_and_add(f, batch) c;
    UPDATE seen SET f = checked.filter;
    RETURN QUERY SELECT url FROM unnest(batch, checked.added) c (url, added) WHERE added;
END $$;

SELECT format('filter %s, URLs %s, hashes %s', pg_size_pretty(pg_total_relation_size('seen')),
              pg_size_pretty(pg_total_relation_size('pages')), pg_size_pretty(pg_total_relation_size('hashes')));

SELECT concat_ws(E'\n',
    bench.report(format('a batch of %s, beside URLs', size), s[1], s[2], '>= 1', 1),
    bench.report(format('a batch of %s, beside hashes', size), s[1], s[3], '>= 1', 1))
FROM unnest('{100,10000}'::integer[]) size,
    format('SELECT %s AS url FROM generate_series(1, %s)', bench.key('url', '(random() * 1e9)::int'), size) batch,
    bench.seconds_within('0.5 s', ARRAY[
        format('SELECT claim_urls(ARRAY(%s))', batch),
        format('INSERT INTO pages %s ON CONFLICT DO NOTHING RETURNING url', batch),
        format('INSERT INTO hashes SELECT md5(url)::uuid FROM (%s) b ON CONFLICT DO NOTHING RETURNING hash', batch)]) s;
ROLLBACK;
