/*
 * The live filter
 */

CREATE FUNCTION bloom_index_handler(internal) RETURNS index_am_handler
    AS 'MODULE_PATHNAME', 'bf_sql_index_handler' LANGUAGE c;
COMMENT ON FUNCTION bloom_index_handler(internal)
    IS 'handler of the bloomfilter access method';

CREATE ACCESS METHOD bloomfilter TYPE INDEX HANDLER bloom_index_handler;
COMMENT ON ACCESS METHOD bloomfilter
    IS 'a Bloom filter of a table''s keys that is never stale';

-- It refuses every call.  The class below needs a member, and dropping this one would drop every index.
CREATE FUNCTION bloom_index_gate(regclass, VARIADIC "any") RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_index_gate' LANGUAGE c
    STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_index_gate(regclass, "any")
    IS 'support function of the operator class; not to be called';

-- One class serves every key type, those of other extensions too.
CREATE OPERATOR CLASS bloom_key_ops DEFAULT FOR TYPE anyelement USING bloomfilter AS
    FUNCTION 1 (anyelement, anyelement) bloom_index_gate(regclass, "any");
COMMENT ON OPERATOR CLASS bloom_key_ops USING bloomfilter
    IS 'keys of a bloomfilter index';
COMMENT ON OPERATOR FAMILY bloom_key_ops USING bloomfilter
    IS 'keys of a bloomfilter index';

CREATE FUNCTION bloom_index_probe_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bf_sql_index_probe_support' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_index_probe_support(internal)
    IS 'planner support for probes of an index';

CREATE FUNCTION bloom_index_might_contain(index regclass, key anycompatible)
    RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_index_might_contain' LANGUAGE c
    STABLE STRICT PARALLEL SAFE SUPPORT bloom_index_probe_support;
COMMENT ON FUNCTION bloom_index_might_contain(regclass, anycompatible)
    IS 'false if no row has the key';

CREATE FUNCTION bloom_index_might_contain_each(index regclass, keys anycompatiblearray)
    RETURNS boolean[]
    AS 'MODULE_PATHNAME', 'bf_sql_index_might_contain_each' LANGUAGE c
    STABLE STRICT PARALLEL SAFE SUPPORT bloom_index_probe_support;
COMMENT ON FUNCTION bloom_index_might_contain_each(regclass, anycompatiblearray)
    IS 'an answer for each key';

-- Restricted, as the table may be temporary or have foreign partitions.
CREATE FUNCTION bloom_index_contains(index regclass, key anycompatible) RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_index_contains' LANGUAGE c
    STABLE STRICT PARALLEL RESTRICTED COST 10;
COMMENT ON FUNCTION bloom_index_contains(regclass, anycompatible)
    IS 'whether a row has the key, exactly';

CREATE FUNCTION bloom_index_info(
    index regclass,
    OUT kind text, OUT key_type text, OUT capacity bigint, OUT estimated_keys bigint,
    OUT target_error_rate float8, OUT error_rate float8, OUT layers integer,
    OUT bytes bigint, OUT bits bigint, OUT bits_set bigint, OUT hashes integer,
    OUT bits_per_key float8)
    RETURNS record
    AS 'MODULE_PATHNAME', 'bf_sql_index_info' LANGUAGE c
    STABLE STRICT PARALLEL RESTRICTED COST 1000;
COMMENT ON FUNCTION bloom_index_info(regclass)
    IS 'the shape and state of an index';

CREATE FUNCTION bloom_index_snapshot(index regclass) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_index_snapshot' LANGUAGE c
    STABLE STRICT PARALLEL RESTRICTED COST 1000;
COMMENT ON FUNCTION bloom_index_snapshot(regclass)
    IS 'the keys of an index so far, as a value';

-- One call gives a whole row, as the index could be dropped between two.
CREATE FUNCTION bloom_index_upkeep(index regclass)
    RETURNS TABLE (index_name regclass, stale_fraction float8, needs_reindex boolean,
                   key_type text, capacity bigint, estimated_keys bigint,
                   target_error_rate float8, error_rate float8, layers integer, bytes bigint,
                   asked bigint, closed bigint)
    AS 'MODULE_PATHNAME', 'bf_sql_index_upkeep' LANGUAGE c
    STABLE STRICT PARALLEL RESTRICTED COST 1000 ROWS 1;
COMMENT ON FUNCTION bloom_index_upkeep(regclass)
    IS 'implementation of bloom_indexes: a row if the user may see the figures';

CREATE VIEW bloom_indexes AS
SELECT i.index_name, i.table_name, upkeep.key_type, upkeep.capacity, upkeep.estimated_keys,
       upkeep.target_error_rate, upkeep.error_rate, upkeep.layers, upkeep.bytes,
       upkeep.stale_fraction, upkeep.needs_reindex, upkeep.asked, upkeep.closed
FROM (SELECT indexrelid::regclass AS index_name, indrelid::regclass AS table_name
      FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am am ON am.oid = relam
      WHERE amname = 'bloomfilter') i,
     bloom_index_upkeep(i.index_name) upkeep;
COMMENT ON VIEW bloom_indexes IS 'the bloomfilter indexes that the user may probe or monitor';
GRANT SELECT ON bloom_indexes TO PUBLIC;
