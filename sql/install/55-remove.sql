/*
 * Removing and counting, for the kinds that are multisets
 */

CREATE FUNCTION bloom_remove(filter bloom, key anycompatible) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_remove' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_remove(bloom, anycompatible)
    IS 'the filter with one copy of the key less';

CREATE FUNCTION bloom_remove_all(filter bloom, keys anycompatiblearray) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_remove_all' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_remove_all(bloom, anycompatiblearray)
    IS 'the filter with one copy less for each of the keys';

CREATE OPERATOR - (
    LEFTARG = bloom, RIGHTARG = anycompatible, FUNCTION = bloom_remove
);
COMMENT ON OPERATOR - (bloom, anycompatible) IS 'remove a key';

-- Saturated counters give Infinity, which bigint does not have.
CREATE FUNCTION bloom_count(filter bloom, key anycompatible) RETURNS float8
    AS 'MODULE_PATHNAME', 'bf_sql_count' LANGUAGE c
    IMMUTABLE PARALLEL SAFE SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_count(bloom, anycompatible)
    IS 'an upper bound on the copies of the key';
