CREATE EXTENSION bloomfilter;
SELECT FROM bloom_table_create('seen', 'integer', 1e-9, 300);
SELECT FROM bloom_table_create('recent', 'integer', 0.01, 300, '1 day');

-- Each key that a committed add gave true for.  A second true would break its primary key.
CREATE TABLE claimed (key integer PRIMARY KEY);

CREATE FUNCTION claim(keys integer[]) RETURNS void BEGIN ATOMIC
    INSERT INTO claimed SELECT key FROM unnest(keys, bloom_table_add_each('seen', keys)) batch (key, is_new) WHERE is_new;
    SELECT bloom_table_add_each('recent', keys);
END;

-- The tables have each claimed key, and the exact one has no other.
CREATE FUNCTION is_sound() RETURNS boolean RETURN (
    SELECT count(*) > 1000 AND count(*) = (bloom_table_info('seen')).bits_set AND
           bool_and(bloom_table_might_contain('seen', key) AND bloom_table_might_contain('recent', key))
    FROM claimed);

CREATE FUNCTION answers() RETURNS text RETURN (
    SELECT md5(bloom_table_might_contain_each('seen', keys)::text || bloom_table_might_contain_each('recent', keys)::text)
    FROM (SELECT ARRAY(SELECT generate_series(1, 50000))) probes (keys));
