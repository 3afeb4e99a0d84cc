/*
 * Probing
 *
 * A key is anycompatible, which takes untyped literals and parameters and yet
 * keeps citext and row types.  Nothing is STRICT: a NULL filter may hold any key.
 * The default cost of 1 orders a probe before subqueries and costlier functions.
 */

CREATE FUNCTION bloom_probe_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_probe_support' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_probe_support(internal)
    IS 'planner support for probes';

CREATE FUNCTION bloom_probe_sel(internal, oid, internal, integer)
    RETURNS double precision
    AS 'MODULE_PATHNAME', 'bf_sql_probe_sel' LANGUAGE c
    STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_probe_sel(internal, oid, internal, integer)
    IS 'restriction selectivity of probes';

CREATE FUNCTION bloom_probe_joinsel(internal, oid, internal, smallint, internal)
    RETURNS double precision
    AS 'MODULE_PATHNAME', 'bf_sql_probe_joinsel' LANGUAGE c
    STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_probe_joinsel(internal, oid, internal, smallint, internal)
    IS 'join selectivity of probes';

CREATE FUNCTION bloom_might_contain(filter bloom, key anycompatible) RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_might_contain' LANGUAGE c
    IMMUTABLE PARALLEL SAFE SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_might_contain(bloom, anycompatible)
    IS 'false if the key is certainly absent';

CREATE FUNCTION bloom_might_be_in(key anycompatible, filter bloom) RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_might_be_in' LANGUAGE c
    IMMUTABLE PARALLEL SAFE SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_might_be_in(anycompatible, bloom)
    IS 'implementation of <@';

CREATE FUNCTION bloom_might_contain_each(filter bloom, keys anycompatiblearray)
    RETURNS boolean[]
    AS 'MODULE_PATHNAME', 'bf_sql_might_contain_each' LANGUAGE c
    IMMUTABLE PARALLEL SAFE SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_might_contain_each(bloom, anycompatiblearray)
    IS 'an answer for each key';

CREATE FUNCTION bloom_might_contain_any(filter bloom, keys anycompatiblearray)
    RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_might_contain_any' LANGUAGE c
    IMMUTABLE PARALLEL SAFE SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_might_contain_any(bloom, anycompatiblearray)
    IS 'false if every key is certainly absent';

CREATE FUNCTION bloom_might_contain_all(filter bloom, keys anycompatiblearray)
    RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_might_contain_all' LANGUAGE c
    IMMUTABLE PARALLEL SAFE SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_might_contain_all(bloom, anycompatiblearray)
    IS 'false if some key is certainly absent';

CREATE OPERATOR @> (
    LEFTARG = bloom, RIGHTARG = anycompatible, FUNCTION = bloom_might_contain,
    COMMUTATOR = <@, RESTRICT = bloom_probe_sel, JOIN = bloom_probe_joinsel
);
COMMENT ON OPERATOR @> (bloom, anycompatible) IS 'might contain';

CREATE OPERATOR <@ (
    LEFTARG = anycompatible, RIGHTARG = bloom, FUNCTION = bloom_might_be_in,
    COMMUTATOR = @>, RESTRICT = bloom_probe_sel, JOIN = bloom_probe_joinsel
);
COMMENT ON OPERATOR <@ (anycompatible, bloom) IS 'might be in';

CREATE OPERATOR && (
    LEFTARG = bloom, RIGHTARG = anycompatiblearray, FUNCTION = bloom_might_contain_any,
    RESTRICT = positionsel, JOIN = bloom_probe_joinsel
);
COMMENT ON OPERATOR && (bloom, anycompatiblearray) IS 'might contain any of';
