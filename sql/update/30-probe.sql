/*
 * Planner support, for all that can take one filter and a column
 */

ALTER FUNCTION bloom_might_contain_each(bloom, anycompatiblearray) SUPPORT bloom_probe_support;
ALTER FUNCTION bloom_count(bloom, anycompatible) SUPPORT bloom_probe_support;
ALTER FUNCTION bloom_union(bloom, bloom) SUPPORT bloom_probe_support;
ALTER FUNCTION bloom_intersect(bloom, bloom) SUPPORT bloom_probe_support;

CREATE FUNCTION bloom_probe_sel(internal, oid, internal, integer)
    RETURNS double precision
    AS 'MODULE_PATHNAME', 'bf_sql_probe_sel' LANGUAGE c
    STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_probe_sel(internal, oid, internal, integer)
    IS 'restriction selectivity of probes';

ALTER OPERATOR @> (bloom, anycompatible) SET (RESTRICT = bloom_probe_sel);
ALTER OPERATOR <@ (anycompatible, bloom) SET (RESTRICT = bloom_probe_sel);
