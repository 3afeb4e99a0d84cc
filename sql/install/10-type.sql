\echo Use "CREATE EXTENSION bloomfilter" to load this file. \quit

/*
 * The type
 */

CREATE TYPE bloom;

CREATE FUNCTION bloom_in(cstring) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_in' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_in(cstring)
    IS 'text input of bloom';

CREATE FUNCTION bloom_out(bloom) RETURNS cstring
    AS 'MODULE_PATHNAME', 'bf_sql_out' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_out(bloom)
    IS 'text output of bloom';

CREATE FUNCTION bloom_recv(internal) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_recv' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_recv(internal)
    IS 'binary input of bloom';

CREATE FUNCTION bloom_send(bloom) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bf_sql_to_bytea' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_send(bloom)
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
COMMENT ON FUNCTION bloom_from_bytea(bytea)
    IS 'cast from bytea, with validation';

CREATE CAST (bytea AS bloom) WITH FUNCTION bloom_from_bytea(bytea) AS ASSIGNMENT;
COMMENT ON CAST (bytea AS bloom) IS 'a filter from its bytes, with validation';
CREATE CAST (bloom AS bytea) WITH FUNCTION bloom_send(bloom) AS ASSIGNMENT;
COMMENT ON CAST (bloom AS bytea) IS 'the bytes of a filter';

CREATE FUNCTION bloom_kernel() RETURNS text
    AS 'MODULE_PATHNAME', 'bf_sql_kernel' LANGUAGE c
    STABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_kernel()
    IS 'the instruction set that this server uses for filters';
