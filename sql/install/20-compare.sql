/*
 * Comparison, of the bytes, for DISTINCT, UNION and REPLICA IDENTITY FULL
 */

CREATE FUNCTION bloom_eq(bloom, bloom) RETURNS boolean
    AS 'byteaeq' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_eq(bloom, bloom)
    IS 'implementation of =';

CREATE FUNCTION bloom_ne(bloom, bloom) RETURNS boolean
    AS 'byteane' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_ne(bloom, bloom)
    IS 'implementation of <>';

CREATE FUNCTION bloom_lt(bloom, bloom) RETURNS boolean
    AS 'bytealt' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_lt(bloom, bloom)
    IS 'implementation of <';

CREATE FUNCTION bloom_le(bloom, bloom) RETURNS boolean
    AS 'byteale' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_le(bloom, bloom)
    IS 'implementation of <=';

CREATE FUNCTION bloom_gt(bloom, bloom) RETURNS boolean
    AS 'byteagt' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_gt(bloom, bloom)
    IS 'implementation of >';

CREATE FUNCTION bloom_ge(bloom, bloom) RETURNS boolean
    AS 'byteage' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_ge(bloom, bloom)
    IS 'implementation of >=';

CREATE FUNCTION bloom_cmp(bloom, bloom) RETURNS integer
    AS 'byteacmp' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_cmp(bloom, bloom)
    IS 'btree support for bloom';

CREATE FUNCTION bloom_hash(bloom) RETURNS integer
    AS 'hashvarlena' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_hash(bloom)
    IS 'hash support for bloom';

CREATE FUNCTION bloom_hash_extended(bloom, bigint) RETURNS bigint
    AS 'hashvarlenaextended' LANGUAGE internal
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_hash_extended(bloom, bigint)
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
