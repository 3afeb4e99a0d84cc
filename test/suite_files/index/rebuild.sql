-- Tables whose indexes VACUUM rebuilds.  Their error rates are too low for chance to hide a lost key.
\ir gate.sql

-- It always has 500 rows, whose keys keep changing. VACUUM would wait seconds for the lock to cut it short.
CREATE TABLE busy (id integer PRIMARY KEY, key bigserial, note integer DEFAULT 0) WITH (fillfactor = 50, vacuum_truncate = off);
INSERT INTO busy SELECT generate_series(1, 500);
CREATE INDEX busy_key ON busy USING bloomfilter (key) WITH (error_rate = 1e-9);
CREATE INDEX busy_both ON busy USING bloomfilter (id, (key::text)) WITH (error_rate = 1e-4) WHERE key % 2 = 0;

-- The rows that both indexes answer rightly for.  One that said maybe to all would miss no row either.
CREATE FUNCTION compare() RETURNS bigint STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM busy
            WHERE bloom_index_might_contain('busy_key', key)
              AND (key % 2 = 1 OR bloom_index_might_contain('busy_both', (id, key::text)))
              AND (pg_is_in_recovery() OR NOT bloom_index_might_contain('busy_key', -id)));
END $$;

-- Rows that were rolled back are dead at once, whatever snapshots there are.
CREATE PROCEDURE spoil() LANGUAGE plpgsql SET wal_consistency_checking = '' AS $$
BEGIN
    INSERT INTO busy SELECT -nextval('busy_key_seq') FROM generate_series(1, 1000);
    RAISE EXCEPTION 'these keys are stale';
EXCEPTION WHEN raise_exception THEN
END $$;

-- Two first layers have less room together than a first and one that grew from it.
CREATE FUNCTION is_rebuilding() RETURNS boolean
RETURN (SELECT layers > 1 AND capacity < 25000 FROM bloom_index_info('busy_key'));

CREATE FUNCTION is_tidy() RETURNS boolean
RETURN (SELECT bool_and(layers = 1 AND estimated_keys < 700 AND bytes < 100 * 8192) FROM bloom_indexes WHERE table_name = 'busy'::regclass);

-- Its index has enough pages to be caught in each stage of a rebuild, which is due for a changed rate.
CREATE TABLE large (key integer);
CREATE INDEX large_key ON large USING bloomfilter (key);
CREATE PROCEDURE make_large() LANGUAGE plpgsql AS $$
BEGIN
    DROP INDEX large_key;
    TRUNCATE large;
    INSERT INTO large SELECT generate_series(1, 100000);
    CREATE INDEX large_key ON large USING bloomfilter (key) WITH (error_rate = 2e-9);
    ALTER INDEX large_key SET (error_rate = 1e-9);
END $$;

CREATE FUNCTION found() RETURNS bigint
RETURN (SELECT count(*) FROM unnest(bloom_index_might_contain_each('large', ARRAY(TABLE large))) maybe WHERE maybe);

CREATE FUNCTION stage() RETURNS text
RETURN (SELECT CASE WHEN target_error_rate = 1e-9 THEN 'done' WHEN estimated_keys > 132000 THEN 'filling'
                    WHEN layers > 1 THEN 'sealing' ELSE 'due' END FROM bloom_index_info('large'));
