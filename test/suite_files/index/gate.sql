-- In an index's definition, this stops whoever reads a row while someone holds the advisory lock 1.
CREATE FUNCTION gate(id bigint) RETURNS bigint IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_lock_shared(1), pg_advisory_unlock_shared(1);
    RETURN id;
END $$;
