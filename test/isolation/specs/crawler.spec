# The crawler of docs/recipes.md: workers with overlapping batches lose no update,
# and each URL is new to exactly one of them.

setup
{
    CREATE TABLE seen AS SELECT bloom_create(0.001, 100000) AS f;

    CREATE FUNCTION claim_urls(batch text[]) RETURNS SETOF text LANGUAGE plpgsql AS $$
    DECLARE
        checked record;
    BEGIN
        PERFORM FROM seen FOR UPDATE;
        SELECT c.* INTO STRICT checked FROM seen, bloom_check_and_add(f, batch) c;
        UPDATE seen SET f = checked.filter;
        RETURN QUERY SELECT url FROM unnest(batch, checked.added) c (url, added) WHERE added;
    END $$;
}

teardown { DROP TABLE seen; DROP FUNCTION claim_urls; }

session first
step first_begin { BEGIN; }
step first_claim { SELECT count(*) FROM claim_urls(ARRAY(SELECT 'url' || generate_series(1, 300))); }
step first_commit { COMMIT; }
step first_abort { ROLLBACK; }

session second
step second_claim { SELECT count(*) FROM claim_urls(ARRAY(SELECT 'url' || generate_series(500, 201, -1))); }
step check { SELECT count(*) AS seen FROM seen, generate_series(1, 500) i WHERE f @> ('url' || i); }

permutation first_begin first_claim second_claim first_commit check
permutation first_begin first_claim second_claim first_abort check
