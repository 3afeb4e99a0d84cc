
/*
 * The live filter
 */

-- The view is replaced in place, to keep its grants and whatever depends on it.
ALTER FUNCTION bloom_index_upkeep(regclass) RENAME TO bloom_index_upkeep_0_1_0;

CREATE FUNCTION bloom_index_upkeep(index regclass)
    RETURNS TABLE (index_name regclass, stale_fraction float8, needs_reindex boolean,
                   key_type text, capacity bigint, estimated_keys bigint,
                   target_error_rate float8, error_rate float8, layers integer, bytes bigint,
                   asked bigint, closed bigint)
    AS 'MODULE_PATHNAME', 'bf_sql_index_upkeep' LANGUAGE c
    STABLE STRICT PARALLEL RESTRICTED COST 1000 ROWS 1;
COMMENT ON FUNCTION bloom_index_upkeep(regclass)
    IS 'implementation of bloom_indexes: a row if the user may see the figures';

CREATE OR REPLACE VIEW bloom_indexes AS
SELECT i.index_name, i.table_name, upkeep.key_type, upkeep.capacity, upkeep.estimated_keys,
       upkeep.target_error_rate, upkeep.error_rate, upkeep.layers, upkeep.bytes,
       upkeep.stale_fraction, upkeep.needs_reindex, upkeep.asked, upkeep.closed
FROM (SELECT indexrelid::regclass AS index_name, indrelid::regclass AS table_name
      FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am am ON am.oid = relam
      WHERE amname = 'bloomfilter') i,
     bloom_index_upkeep(i.index_name) upkeep;
COMMENT ON VIEW bloom_indexes IS 'the bloomfilter indexes that the user may probe or monitor';

DROP FUNCTION bloom_index_upkeep_0_1_0(regclass);

COMMENT ON FUNCTION bloom_index_gate(regclass, "any")
    IS 'support function of the operator class; not to be called';

-- Only after this may VACUUM rebuild an index, since a session that runs release 0.1.0 then refuses it.
CREATE FUNCTION bloom_index_convert(oid) RETURNS void
    AS 'MODULE_PATHNAME', 'bf_sql_index_convert' LANGUAGE c STRICT;
SELECT bloom_index_convert(c.oid)
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_am am ON am.oid = c.relam
WHERE am.amname = 'bloomfilter' AND c.relkind = 'i';
DROP FUNCTION bloom_index_convert(oid);
