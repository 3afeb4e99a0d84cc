/*
 * Exchange with other systems
 */

CREATE FUNCTION bloom_import(bytes bytea, format text, key_type regtype) RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_import' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_import(bytea, text, regtype)
    IS 'a filter that Parquet, Guava, Spark or RedisBloom wrote';

CREATE FUNCTION bloom_export(filter bloom) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bf_sql_export' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_export(bloom)
    IS 'a parquet, guava, spark or redis filter in the format of that system';

CREATE FUNCTION bloom_import_chunks(iterators bigint[], chunks bytea[], key_type regtype)
    RETURNS bloom
    AS 'MODULE_PATHNAME', 'bf_sql_import_chunks' LANGUAGE c
    IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_import_chunks(bigint[], bytea[], regtype)
    IS 'a filter from the replies to BF.SCANDUMP';

CREATE FUNCTION bloom_export_chunks(filter bloom)
    RETURNS TABLE (iterator bigint, data bytea)
    AS 'MODULE_PATHNAME', 'bf_sql_export_chunks' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 50 ROWS 3;
COMMENT ON FUNCTION bloom_export_chunks(bloom)
    IS 'a redis filter as the arguments of BF.LOADCHUNK';
