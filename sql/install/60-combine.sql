/*
 * Union and intersection
 */

CREATE FUNCTION bloom_union(a bloom, b bloom) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_union' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50 SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_union(bloom, bloom)
    IS 'a filter that holds every key of either';

CREATE FUNCTION bloom_intersect(a bloom, b bloom) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_intersect' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50 SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_intersect(bloom, bloom)
    IS 'a filter that holds every key that is in both';

CREATE OPERATOR | (
    LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_union
);
COMMENT ON OPERATOR | (bloom, bloom) IS 'union';

CREATE OPERATOR & (
    LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_intersect
);
COMMENT ON OPERATOR & (bloom, bloom) IS 'intersection';

CREATE FUNCTION bloom_combination_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bf_sql_combination_value' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_combination_serialize(internal)
    IS 'support for bloom_union_agg and bloom_intersect_agg';

CREATE FUNCTION bloom_union_step(internal, bloom) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_union_step' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_union_step(internal, bloom)
    IS 'support for bloom_union_agg';

CREATE FUNCTION bloom_union_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_union_step' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_union_combine(internal, internal)
    IS 'support for bloom_union_agg';

CREATE FUNCTION bloom_union_final(internal) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_union_final' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_union_final(internal)
    IS 'support for bloom_union_agg';

CREATE AGGREGATE bloom_union_agg(filter bloom) (
    STYPE = internal, SFUNC = bloom_union_step, FINALFUNC = bloom_union_final,
    COMBINEFUNC = bloom_union_combine, SERIALFUNC = bloom_combination_serialize,
    DESERIALFUNC = bloom_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_union_agg(bloom)
    IS 'a filter that holds every key of any of the filters';

CREATE FUNCTION bloom_intersect_step(internal, bloom) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_intersect_step' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_intersect_step(internal, bloom)
    IS 'support for bloom_intersect_agg';

CREATE FUNCTION bloom_intersect_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_intersect_step' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_intersect_combine(internal, internal)
    IS 'support for bloom_intersect_agg';

CREATE FUNCTION bloom_intersect_final(internal) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_combination_value' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_intersect_final(internal)
    IS 'support for bloom_intersect_agg';

CREATE AGGREGATE bloom_intersect_agg(filter bloom) (
    STYPE = internal, SFUNC = bloom_intersect_step, FINALFUNC = bloom_intersect_final,
    COMBINEFUNC = bloom_intersect_combine, SERIALFUNC = bloom_combination_serialize,
    DESERIALFUNC = bloom_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_intersect_agg(bloom)
    IS 'a filter that holds every key that is in all of the filters';
