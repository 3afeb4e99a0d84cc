/*
 * Creating and adding
 */

CREATE FUNCTION bloom_create(
    error_rate float8 DEFAULT 0.01, capacity float8 DEFAULT 1000,
    kind text DEFAULT 'blocked', key_type regtype DEFAULT NULL)
    RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_create' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_create(float8, float8, text, regtype)
    IS 'an empty filter';

CREATE FUNCTION bloom_create_classic(bits float8, hashes float8) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_create_classic' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_create_classic(float8, float8)
    IS 'an empty textbook filter of exactly this shape';

CREATE FUNCTION bloom_add(filter bloom, key anycompatible) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_add' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_add(bloom, anycompatible)
    IS 'the filter with the key in it';

CREATE FUNCTION bloom_add_all(filter bloom, keys anycompatiblearray) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_add_all' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_add_all(bloom, anycompatiblearray)
    IS 'the filter with the keys in it';

CREATE FUNCTION bloom_check_and_add(
    INOUT filter bloom, keys anycompatiblearray, OUT added boolean[])
    RETURNS record
    AS 'MODULE_PATHNAME', 'bf_sql_check_and_add' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_check_and_add(bloom, anycompatiblearray)
    IS 'the filter with the keys in it, and which of them were certainly new';

CREATE OPERATOR + (
    LEFTARG = bloom, RIGHTARG = anycompatible, FUNCTION = bloom_add
);
COMMENT ON OPERATOR + (bloom, anycompatible) IS 'add a key';
