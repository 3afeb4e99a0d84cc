# The crawler of docs/recipes.md: workers with overlapping batches lose no update,
# and each URL is new to exactly one of them.

setup
{
    CREATE TABLE pages (url text PRIMARY KEY);
    CREATE TABLE seen AS SELECT shard, bloom_create(0.01, 10000) AS f FROM generate_series(0, 15) shard;

    CREATE FUNCTION claim_urls(batch text[]) RETURNS SETOF text LANGUAGE plpgsql AS $$
    DECLARE
        part record;
        checked record;
    BEGIN
        FOR part IN
            SELECT get_byte(decode(md5(url), 'hex'), 0) % 16 AS shard, array_agg(DISTINCT url) AS urls
            FROM unnest(batch) url WHERE url IS NOT NULL GROUP BY 1 ORDER BY 1
        LOOP
            PERFORM FROM seen WHERE shard = part.shard FOR UPDATE;
            SELECT c.* INTO checked FROM seen, bloom_check_and_add(f, part.urls) c WHERE shard = part.shard;
            UPDATE seen SET f = checked.filter WHERE shard = part.shard AND true = ANY (checked.added);
            RETURN QUERY
                INSERT INTO pages
                SELECT c.url FROM unnest(part.urls, checked.added) c (url, added)
                WHERE added OR NOT EXISTS (SELECT FROM pages WHERE pages.url = c.url)
                RETURNING url;
        END LOOP;
    END $$;
}

teardown { DROP TABLE pages, seen; DROP FUNCTION claim_urls; }

session first
step first_begin { BEGIN; }
step first_claim { SELECT count(*) FROM claim_urls(ARRAY(SELECT 'url' || generate_series(1, 300))); }
step first_commit { COMMIT; }
step first_abort { ROLLBACK; }

session second
step second_claim { SELECT count(*) FROM claim_urls(ARRAY(SELECT 'url' || generate_series(500, 201, -1))); }
step check
{
    SELECT count(*) AS pages, count(*) FILTER (WHERE NOT f @> url) AS missed
    FROM pages JOIN seen ON shard = get_byte(decode(md5(url), 'hex'), 0) % 16;
}

permutation first_begin first_claim second_claim first_commit check
permutation first_begin first_claim second_claim first_abort check
