/*
 * Building from a column
 *
 * An aggregate can have no default arguments, so there is one for each count.
 */

CREATE FUNCTION bloom_agg_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_agg_combine' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_combine(internal, internal)
    IS 'support for bloom_agg';

CREATE FUNCTION bloom_agg_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bf_sql_agg_serialize' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_serialize(internal)
    IS 'support for bloom_agg';

CREATE FUNCTION bloom_agg_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_agg_deserialize' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_deserialize(bytea, internal)
    IS 'support for the aggregates';

CREATE FUNCTION bloom_agg_step(internal, anycompatible) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_agg_step' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible)
    IS 'support for bloom_agg';

CREATE FUNCTION bloom_agg_final(internal, anycompatible) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_agg_final' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_final(internal, anycompatible)
    IS 'support for bloom_agg';

CREATE AGGREGATE bloom_agg(key anycompatible) (
    STYPE = internal, SSPACE = 512, SFUNC = bloom_agg_step,
    FINALFUNC = bloom_agg_final, FINALFUNC_EXTRA,
    COMBINEFUNC = bloom_agg_combine, SERIALFUNC = bloom_agg_serialize,
    DESERIALFUNC = bloom_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible)
    IS 'a filter of the keys, sized to them, with an error rate of 1%';

CREATE FUNCTION bloom_agg_step(internal, anycompatible, float8) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_agg_step' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible, float8)
    IS 'support for bloom_agg';

CREATE FUNCTION bloom_agg_final(internal, anycompatible, float8) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_agg_final' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_final(internal, anycompatible, float8)
    IS 'support for bloom_agg';

CREATE AGGREGATE bloom_agg(key anycompatible, error_rate float8) (
    STYPE = internal, SSPACE = 512, SFUNC = bloom_agg_step,
    FINALFUNC = bloom_agg_final, FINALFUNC_EXTRA,
    COMBINEFUNC = bloom_agg_combine, SERIALFUNC = bloom_agg_serialize,
    DESERIALFUNC = bloom_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible, float8)
    IS 'a filter of the keys, sized to them';

CREATE FUNCTION bloom_agg_step(internal, anycompatible, float8, float8)
    RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_agg_step' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible, float8, float8)
    IS 'support for bloom_agg';

CREATE FUNCTION bloom_agg_final(internal, anycompatible, float8, float8)
    RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_agg_final' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_final(internal, anycompatible, float8, float8)
    IS 'support for bloom_agg';

CREATE AGGREGATE bloom_agg(key anycompatible, error_rate float8, capacity float8) (
    STYPE = internal, SSPACE = 512, SFUNC = bloom_agg_step,
    FINALFUNC = bloom_agg_final, FINALFUNC_EXTRA,
    COMBINEFUNC = bloom_agg_combine, SERIALFUNC = bloom_agg_serialize,
    DESERIALFUNC = bloom_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible, float8, float8)
    IS 'a filter of the keys, sized to a capacity';

CREATE FUNCTION bloom_agg_step(internal, anycompatible, float8, float8, text)
    RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_agg_step' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible, float8, float8, text)
    IS 'support for bloom_agg';

CREATE FUNCTION bloom_agg_final(internal, anycompatible, float8, float8, text)
    RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_agg_final' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_final(internal, anycompatible, float8, float8, text)
    IS 'support for bloom_agg';

CREATE AGGREGATE bloom_agg(key anycompatible, error_rate float8, capacity float8, kind text) (
    STYPE = internal, SSPACE = 512, SFUNC = bloom_agg_step,
    FINALFUNC = bloom_agg_final, FINALFUNC_EXTRA,
    COMBINEFUNC = bloom_agg_combine, SERIALFUNC = bloom_agg_serialize,
    DESERIALFUNC = bloom_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible, float8, float8, text)
    IS 'a filter of the keys, of a given kind';
