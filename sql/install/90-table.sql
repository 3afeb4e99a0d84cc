
/*
 * Filter tables
 *
 * Probes are volatile, as they see the adds of their own statement and the passing of
 * time.  They are parallel restricted, as a worker cannot read a temporary table.
 */

CREATE FUNCTION bloom_table_create(
    name text, key_type regtype, error_rate float8 DEFAULT 0.01,
    capacity float8 DEFAULT 100000, expire_after interval DEFAULT NULL)
    RETURNS regclass
    AS 'MODULE_PATHNAME', 'bf_sql_table_create' LANGUAGE c
    VOLATILE PARALLEL UNSAFE COST 10000;
COMMENT ON FUNCTION bloom_table_create(text, regtype, float8, float8, interval)
    IS 'makes an empty filter table';

CREATE FUNCTION bloom_table_add(filter_table regclass, key anycompatible) RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_table_add' LANGUAGE c
    VOLATILE PARALLEL UNSAFE COST 200;
COMMENT ON FUNCTION bloom_table_add(regclass, anycompatible)
    IS 'adds a key, and gives true if it was certainly new';

CREATE FUNCTION bloom_table_add_each(filter_table regclass, keys anycompatiblearray)
    RETURNS boolean[]
    AS 'MODULE_PATHNAME', 'bf_sql_table_add_each' LANGUAGE c
    VOLATILE PARALLEL UNSAFE COST 1000;
COMMENT ON FUNCTION bloom_table_add_each(regclass, anycompatiblearray)
    IS 'adds keys, and gives true for each that was certainly new';

CREATE FUNCTION bloom_table_might_contain(filter_table regclass, key anycompatible)
    RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_table_might_contain' LANGUAGE c
    VOLATILE PARALLEL RESTRICTED COST 50;
COMMENT ON FUNCTION bloom_table_might_contain(regclass, anycompatible)
    IS 'false if the key is certainly absent';

CREATE FUNCTION bloom_table_might_contain_each(filter_table regclass, keys anycompatiblearray)
    RETURNS boolean[]
    AS 'MODULE_PATHNAME', 'bf_sql_table_might_contain_each' LANGUAGE c
    VOLATILE PARALLEL RESTRICTED COST 250;
COMMENT ON FUNCTION bloom_table_might_contain_each(regclass, anycompatiblearray)
    IS 'an answer for each key';

CREATE FUNCTION bloom_table_info(
    filter_table regclass,
    OUT kind text, OUT key_type text, OUT capacity bigint, OUT estimated_keys bigint,
    OUT target_error_rate float8, OUT error_rate float8, OUT layers integer,
    OUT bytes bigint, OUT bits bigint, OUT bits_set bigint, OUT hashes integer,
    OUT bits_per_key float8)
    RETURNS record
    AS 'MODULE_PATHNAME', 'bf_sql_table_info' LANGUAGE c
    VOLATILE STRICT PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION bloom_table_info(regclass)
    IS 'the shape and state of a filter table, all of whose rows it checks';

CREATE FUNCTION bloom_table_row_is_valid(id bigint, fingerprints bytea, settings bytea)
    RETURNS boolean
    AS 'MODULE_PATHNAME', 'bf_sql_table_row_is_valid' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bloom_table_row_is_valid(bigint, bytea, bytea)
    IS 'the constraint of a filter table, which holds its settings';
