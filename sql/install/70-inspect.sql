/*
 * Inspection
 */

CREATE FUNCTION bloom_info(
    filter bloom,
    OUT kind text, OUT key_type text, OUT capacity bigint, OUT estimated_keys bigint,
    OUT target_error_rate float8, OUT error_rate float8, OUT layers integer,
    OUT bytes bigint, OUT bits bigint, OUT bits_set bigint, OUT hashes integer,
    OUT bits_per_key float8)
    RETURNS record
    AS 'MODULE_PATHNAME', 'bf_sql_info' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_info(bloom)
    IS 'the shape and state of a filter';

CREATE FUNCTION bloom_cardinality(filter bloom) RETURNS bigint
    AS 'MODULE_PATHNAME', 'bf_sql_cardinality' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_cardinality(bloom)
    IS 'the estimated number of distinct keys';

CREATE FUNCTION bloom_plan(error_rate float8, capacity float8)
    RETURNS TABLE (kind text, bytes bigint, bits_per_key float8, hashes integer,
                   can_add boolean, can_remove boolean)
    AS 'MODULE_PATHNAME', 'bf_sql_plan' LANGUAGE c
    IMMUTABLE PARALLEL SAFE ROWS 5;
COMMENT ON FUNCTION bloom_plan(float8, float8)
    IS 'what each kind would need, with nothing built';

CREATE FUNCTION bloom_explain(filter bloom, key anycompatible)
    RETURNS TABLE (layer integer, "bit" bigint, is_set boolean)
    AS 'MODULE_PATHNAME', 'bf_sql_explain' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50 ROWS 8;
COMMENT ON FUNCTION bloom_explain(bloom, anycompatible)
    IS 'the bits that a key touches';

CREATE FUNCTION bloom_picture(filter bloom) RETURNS text
    AS 'MODULE_PATHNAME', 'bf_sql_picture' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_picture(bloom)
    IS 'the bits as a grid of text';

CREATE FUNCTION bloom_picture(filter bloom, key anycompatible) RETURNS text
    AS 'MODULE_PATHNAME', 'bf_sql_picture' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_picture(bloom, anycompatible)
    IS 'the bits as a grid of text, with those of the key marked';
