\echo Use "CREATE EXTENSION bloomfilter" to load this file. \quit

/*
 * The type
 */

CREATE TYPE bloom;

CREATE FUNCTION bloom_in(cstring) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_in' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_in
    IS 'text input of bloom';

CREATE FUNCTION bloom_out(bloom) RETURNS cstring
    AS 'MODULE_PATHNAME', 'bf_sql_out' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_out
    IS 'text output of bloom';

CREATE FUNCTION bloom_recv(internal) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_recv' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_recv
    IS 'binary input of bloom';

CREATE FUNCTION bloom_send(bloom) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bf_sql_to_bytea' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_send
    IS 'binary output of bloom, and its cast to bytea';

-- External storage is not compressed, so a probe can fetch just the slice it needs.
CREATE TYPE bloom (
    INPUT = bloom_in, OUTPUT = bloom_out, RECEIVE = bloom_recv, SEND = bloom_send,
    STORAGE = external
);
COMMENT ON TYPE bloom IS 'a filter that answers "certainly absent" or "maybe present"';

CREATE FUNCTION bloom_from_bytea(bytea) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_from_bytea' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_from_bytea
    IS 'cast from bytea, with validation';

CREATE CAST (bytea AS bloom) WITH FUNCTION bloom_from_bytea AS ASSIGNMENT;
COMMENT ON CAST (bytea AS bloom) IS 'a filter from its bytes, with validation';
CREATE CAST (bloom AS bytea) WITH FUNCTION bloom_send AS ASSIGNMENT;
COMMENT ON CAST (bloom AS bytea) IS 'the bytes of a filter';

CREATE FUNCTION bloom_kernel() RETURNS text
    AS 'MODULE_PATHNAME', 'bf_sql_kernel' LANGUAGE c
    STABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_kernel
    IS 'the instruction set that this server uses for filters';

/*
 * Comparison, of the bytes, for DISTINCT, UNION and REPLICA IDENTITY FULL
 */

CREATE FUNCTION bloom_eq(bloom, bloom) RETURNS boolean
    AS 'byteaeq' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_eq
    IS 'implementation of =';

CREATE FUNCTION bloom_ne(bloom, bloom) RETURNS boolean
    AS 'byteane' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_ne
    IS 'implementation of <>';

CREATE FUNCTION bloom_lt(bloom, bloom) RETURNS boolean
    AS 'bytealt' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_lt
    IS 'implementation of <';

CREATE FUNCTION bloom_le(bloom, bloom) RETURNS boolean
    AS 'byteale' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_le
    IS 'implementation of <=';

CREATE FUNCTION bloom_gt(bloom, bloom) RETURNS boolean
    AS 'byteagt' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_gt
    IS 'implementation of >';

CREATE FUNCTION bloom_ge(bloom, bloom) RETURNS boolean
    AS 'byteage' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_ge
    IS 'implementation of >=';

CREATE FUNCTION bloom_cmp(bloom, bloom) RETURNS integer
    AS 'byteacmp' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_cmp
    IS 'btree support for bloom';

CREATE FUNCTION bloom_hash(bloom) RETURNS integer
    AS 'hashvarlena' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_hash
    IS 'hash support for bloom';

CREATE FUNCTION bloom_hash_extended(bloom, bigint) RETURNS bigint
    AS 'hashvarlenaextended' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_hash_extended
    IS 'hash support for bloom';

CREATE OPERATOR = (
    LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (bloom, bloom) IS 'compares the bytes';

CREATE OPERATOR <> (
    LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (bloom, bloom) IS 'compares the bytes';

CREATE OPERATOR < (
    LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (bloom, bloom) IS 'compares the bytes';

CREATE OPERATOR <= (
    LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (bloom, bloom) IS 'compares the bytes';

CREATE OPERATOR > (
    LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (bloom, bloom) IS 'compares the bytes';

CREATE OPERATOR >= (
    LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (bloom, bloom) IS 'compares the bytes';

-- Not bloom_ops, which would be taken for a class of contrib's bloom access method.
CREATE OPERATOR CLASS bloom_bytes_ops DEFAULT FOR TYPE bloom USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 bloom_cmp(bloom, bloom);
COMMENT ON OPERATOR CLASS bloom_bytes_ops USING btree IS 'orders filters by their bytes';
COMMENT ON OPERATOR FAMILY bloom_bytes_ops USING btree IS 'orders filters by their bytes';

CREATE OPERATOR CLASS bloom_bytes_ops DEFAULT FOR TYPE bloom USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 bloom_hash(bloom), FUNCTION 2 bloom_hash_extended(bloom, bigint);
COMMENT ON OPERATOR CLASS bloom_bytes_ops USING hash IS 'hashes the bytes of filters';
COMMENT ON OPERATOR FAMILY bloom_bytes_ops USING hash IS 'hashes the bytes of filters';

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
COMMENT ON FUNCTION bloom_probe_support
    IS 'planner support for probes';

CREATE FUNCTION bloom_probe_joinsel(internal, oid, internal, smallint, internal)
    RETURNS double precision
    AS 'MODULE_PATHNAME', 'bf_sql_probe_joinsel' LANGUAGE c
    STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_probe_joinsel
    IS 'join selectivity of probes';

CREATE FUNCTION bloom_might_contain(filter bloom, key anycompatible) RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_might_contain' LANGUAGE c
    IMMUTABLE PARALLEL SAFE SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_might_contain
    IS 'false if the key is certainly absent';

CREATE FUNCTION bloom_might_be_in(key anycompatible, filter bloom) RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_might_be_in' LANGUAGE c
    IMMUTABLE PARALLEL SAFE SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_might_be_in
    IS 'implementation of <@';

CREATE FUNCTION bloom_might_contain_each(filter bloom, keys anycompatiblearray)
    RETURNS boolean[]
    AS 'MODULE_PATHNAME', 'bf_sql_might_contain_each' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_might_contain_each
    IS 'an answer for each key';

CREATE FUNCTION bloom_might_contain_any(filter bloom, keys anycompatiblearray)
    RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_might_contain_any' LANGUAGE c
    IMMUTABLE PARALLEL SAFE SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_might_contain_any
    IS 'false if every key is certainly absent';

CREATE FUNCTION bloom_might_contain_all(filter bloom, keys anycompatiblearray)
    RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_might_contain_all' LANGUAGE c
    IMMUTABLE PARALLEL SAFE SUPPORT bloom_probe_support;
COMMENT ON FUNCTION bloom_might_contain_all
    IS 'false if some key is certainly absent';

CREATE OPERATOR @> (
    LEFTARG = bloom, RIGHTARG = anycompatible, FUNCTION = bloom_might_contain,
    COMMUTATOR = <@, RESTRICT = positionsel, JOIN = bloom_probe_joinsel
);
COMMENT ON OPERATOR @> (bloom, anycompatible) IS 'might contain';

CREATE OPERATOR <@ (
    LEFTARG = anycompatible, RIGHTARG = bloom, FUNCTION = bloom_might_be_in,
    COMMUTATOR = @>, RESTRICT = positionsel, JOIN = bloom_probe_joinsel
);
COMMENT ON OPERATOR <@ (anycompatible, bloom) IS 'might be in';

CREATE OPERATOR && (
    LEFTARG = bloom, RIGHTARG = anycompatiblearray, FUNCTION = bloom_might_contain_any,
    RESTRICT = positionsel, JOIN = bloom_probe_joinsel
);
COMMENT ON OPERATOR && (bloom, anycompatiblearray) IS 'might contain any of';

/*
 * Building from a column
 *
 * An aggregate can have no default arguments, so there is one for each count.
 */

CREATE FUNCTION bloom_agg_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_agg_combine' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_combine
    IS 'support for bloom_agg';

CREATE FUNCTION bloom_agg_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bf_sql_agg_serialize' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_serialize
    IS 'support for bloom_agg';

CREATE FUNCTION bloom_agg_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_agg_deserialize' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_deserialize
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

/*
 * Creating and adding
 */

CREATE FUNCTION bloom_create(
    error_rate float8 DEFAULT 0.01, capacity float8 DEFAULT 1000,
    kind text DEFAULT 'blocked', key_type regtype DEFAULT NULL)
    RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_create' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_create
    IS 'an empty filter';

CREATE FUNCTION bloom_create_classic(bits float8, hashes float8) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_create_classic' LANGUAGE c
    IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_create_classic
    IS 'an empty textbook filter of exactly this shape';

CREATE FUNCTION bloom_add(filter bloom, key anycompatible) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_add' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_add
    IS 'the filter with the key in it';

CREATE FUNCTION bloom_add_all(filter bloom, keys anycompatiblearray) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_add_all' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_add_all
    IS 'the filter with the keys in it';

CREATE FUNCTION bloom_check_and_add(
    INOUT filter bloom, keys anycompatiblearray, OUT added boolean[])
    RETURNS record
    AS 'MODULE_PATHNAME', 'bf_sql_check_and_add' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_check_and_add
    IS 'the filter with the keys in it, and which of them were certainly new';

CREATE OPERATOR + (
    LEFTARG = bloom, RIGHTARG = anycompatible, FUNCTION = bloom_add
);
COMMENT ON OPERATOR + (bloom, anycompatible) IS 'add a key';

/*
 * Union and intersection
 */

CREATE FUNCTION bloom_union(a bloom, b bloom) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_union' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_union
    IS 'a filter that holds every key of either';

CREATE FUNCTION bloom_intersect(a bloom, b bloom) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_intersect' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_intersect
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
COMMENT ON FUNCTION bloom_combination_serialize
    IS 'support for bloom_union_agg and bloom_intersect_agg';

CREATE FUNCTION bloom_union_step(internal, bloom) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_union_step' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_union_step
    IS 'support for bloom_union_agg';

CREATE FUNCTION bloom_union_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_union_step' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_union_combine
    IS 'support for bloom_union_agg';

CREATE FUNCTION bloom_union_final(internal) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_union_final' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_union_final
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
COMMENT ON FUNCTION bloom_intersect_step
    IS 'support for bloom_intersect_agg';

CREATE FUNCTION bloom_intersect_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_intersect_step' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_intersect_combine
    IS 'support for bloom_intersect_agg';

CREATE FUNCTION bloom_intersect_final(internal) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_combination_value' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_intersect_final
    IS 'support for bloom_intersect_agg';

CREATE AGGREGATE bloom_intersect_agg(filter bloom) (
    STYPE = internal, SFUNC = bloom_intersect_step, FINALFUNC = bloom_intersect_final,
    COMBINEFUNC = bloom_intersect_combine, SERIALFUNC = bloom_combination_serialize,
    DESERIALFUNC = bloom_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_intersect_agg(bloom)
    IS 'a filter that holds every key that is in all of the filters';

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
COMMENT ON FUNCTION bloom_info
    IS 'the shape and state of a filter';

CREATE FUNCTION bloom_cardinality(filter bloom) RETURNS bigint
    AS 'MODULE_PATHNAME', 'bf_sql_cardinality' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_cardinality
    IS 'the estimated number of distinct keys';

CREATE FUNCTION bloom_plan(error_rate float8, capacity float8)
    RETURNS TABLE (kind text, bytes bigint, bits_per_key float8, hashes integer,
                   can_add boolean, can_remove boolean)
    AS 'MODULE_PATHNAME', 'bf_sql_plan' LANGUAGE c
    IMMUTABLE PARALLEL SAFE ROWS 5;
COMMENT ON FUNCTION bloom_plan
    IS 'what each kind would need, with nothing built';

CREATE FUNCTION bloom_explain(filter bloom, key anycompatible)
    RETURNS TABLE (layer integer, "bit" bigint, is_set boolean)
    AS 'MODULE_PATHNAME', 'bf_sql_explain' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50 ROWS 8;
COMMENT ON FUNCTION bloom_explain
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
