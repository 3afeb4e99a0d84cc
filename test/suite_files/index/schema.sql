-- A table whose indexes grow early, and checks of them against it.
CREATE EXTENSION bloomfilter;
CREATE TABLE t (id bigserial PRIMARY KEY, key text DEFAULT gen_random_uuid());
CREATE INDEX t_key ON t USING bloomfilter (key) WITH (capacity = 5000);
CREATE INDEX t_both ON t USING bloomfilter (id, key) WITH (capacity = 5000, error_rate = 1e-4);

-- How many of the newest rows, or of all, either index misses.
CREATE FUNCTION missed(newest bigint DEFAULT NULL) RETURNS bigint STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM (SELECT * FROM t ORDER BY id DESC LIMIT newest) t
            WHERE NOT (bloom_index_might_contain('t_key', key) AND bloom_index_might_contain('t_both', (id, key))));
END $$;

-- Also that there are rows, and that the indexes are in use and keep their rates, with every page read and checked.
CREATE FUNCTION is_sound() RETURNS boolean
RETURN EXISTS (SELECT FROM t) AND missed() = 0
   AND (SELECT bool_and(error_rate <= target_error_rate) AND count(*) >= 2 FROM bloom_indexes);

CREATE FUNCTION fingerprint() RETURNS text
RETURN (SELECT string_agg(md5(bloom_index_snapshot(index::regclass)::bytea), ' ')
        FROM unnest('{t_key,t_both}'::text[]) index);

-- Whether t_key has pages of a layer that is not listed yet.  A page has 123 blocks.
CREATE FUNCTION is_growing() RETURNS boolean
RETURN (SELECT bytes / 8192 > 1 + bits / 512 / 123 FROM bloom_index_info('t_key'::text::regclass));
