/*
 * The map
 */

CREATE FUNCTION bloom_map_handler(internal) RETURNS index_am_handler
    AS 'MODULE_PATHNAME', 'bf_sql_map_handler' LANGUAGE c;
COMMENT ON FUNCTION bloom_map_handler(internal)
    IS 'handler of the bloommap access method';

CREATE ACCESS METHOD bloommap TYPE INDEX HANDLER bloom_map_handler;
COMMENT ON ACCESS METHOD bloommap
    IS 'a small index that gives the pages on which a key may be';

/*
 * A class needs no support function: the index finds the hash function through the
 * equality operator.  The types of one family can be compared with each other.
 */
DO $$
DECLARE
    family text;
    types text[];
    type text;
    other text;
BEGIN
    FOR family, types IN
        VALUES ('integer', '{int2,int4,int8}'::text[]), ('float', '{float4,float8}'), ('text', '{text,name}')
        UNION ALL
        SELECT regexp_replace(name, '^any', ''), ARRAY[name]
        FROM unnest('{aclitem,anyenum,anymultirange,anyrange,bool,bpchar,bytea,char,cid,date,inet,interval,macaddr,
                      macaddr8,numeric,oid,oidvector,pg_lsn,record,tid,time,timestamp,timestamptz,timetz,uuid,xid,
                      xid8}'::text[]) name
    LOOP
        EXECUTE format('CREATE OPERATOR FAMILY %s_ops USING bloommap', family);
        EXECUTE format('COMMENT ON OPERATOR FAMILY %s_ops USING bloommap IS %L', family, 'searches by equality');
        FOREACH type IN ARRAY types LOOP
            EXECUTE format('CREATE OPERATOR CLASS %s_ops DEFAULT FOR TYPE pg_catalog.%I USING bloommap FAMILY %s_ops
                            AS OPERATOR 1 pg_catalog.=', regexp_replace(type, '^any', ''), type, family);
            EXECUTE format('COMMENT ON OPERATOR CLASS %s_ops USING bloommap IS %L',
                           regexp_replace(type, '^any', ''), 'searches by equality');
            FOREACH other IN ARRAY array_remove(types, type) LOOP
                EXECUTE format('ALTER OPERATOR FAMILY %s_ops USING bloommap
                                ADD OPERATOR 1 pg_catalog.= (pg_catalog.%I, pg_catalog.%I)', family, type, other);
            END LOOP;
        END LOOP;
    END LOOP;
END $$;

CREATE OPERATOR CLASS array_ops DEFAULT FOR TYPE anyarray USING bloommap AS
    OPERATOR 1 =, OPERATOR 2 @>, OPERATOR 3 &&;
COMMENT ON OPERATOR CLASS array_ops USING bloommap IS 'searches by elements';
COMMENT ON OPERATOR FAMILY array_ops USING bloommap IS 'searches by elements';

CREATE OPERATOR CLASS jsonb_path_ops DEFAULT FOR TYPE jsonb USING bloommap AS
    OPERATOR 1 =, OPERATOR 2 @>;
COMMENT ON OPERATOR CLASS jsonb_path_ops USING bloommap IS 'searches by containment';
COMMENT ON OPERATOR FAMILY jsonb_path_ops USING bloommap IS 'searches by containment';

CREATE OPERATOR CLASS jsonb_ops FOR TYPE jsonb USING bloommap AS
    OPERATOR 1 =, OPERATOR 2 @>,
    OPERATOR 4 ? (jsonb, text), OPERATOR 5 ?| (jsonb, text[]), OPERATOR 6 ?& (jsonb, text[]);
COMMENT ON OPERATOR CLASS jsonb_ops USING bloommap IS 'searches by containment and by keys';
COMMENT ON OPERATOR FAMILY jsonb_ops USING bloommap IS 'searches by containment and by keys';

CREATE FUNCTION bloom_words(text) RETURNS text[]
    AS 'MODULE_PATHNAME', 'bf_sql_words' LANGUAGE c
    IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bloom_words(text)
    IS 'the runs of letters, digits, underscores and characters outside ASCII';

CREATE FUNCTION bloom_map_info(
    index regclass,
    OUT bytes bigint, OUT entries bigint, OUT runs integer, OUT stale_fraction float8,
    OUT pending_entries bigint, OUT free_bytes bigint, OUT usable boolean)
    RETURNS record
    AS 'MODULE_PATHNAME', 'bf_sql_map_info' LANGUAGE c
    STABLE STRICT PARALLEL RESTRICTED COST 1000;
COMMENT ON FUNCTION bloom_map_info(regclass)
    IS 'the size and state of a bloommap index';
