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
 *
 * This runs as a superuser in a schema where others may have put functions.  So every
 * call names its schema, and the block uses no operator.
 */
DO $$
DECLARE
    family text;
    types text[];
    type text;
    class text;
    other text;
    comment CONSTANT text := 'searches by equality';
BEGIN
    FOR family, types IN
        VALUES ('integer', '{int2,int4,int8}'::text[]), ('float', '{float4,float8}'), ('text', '{text,name}')
        UNION ALL
        SELECT pg_catalog.replace(name, 'any', ''), ARRAY[name]
        FROM pg_catalog.unnest('{aclitem,anyenum,anymultirange,anyrange,bool,bpchar,bytea,char,cid,date,inet,interval,
                                 macaddr,macaddr8,numeric,oid,oidvector,pg_lsn,record,tid,time,timestamp,timestamptz,
                                 timetz,uuid,xid,xid8}'::text[]) name
    LOOP
        EXECUTE pg_catalog.format('CREATE OPERATOR FAMILY %1$s_ops USING bloommap;
                                   COMMENT ON OPERATOR FAMILY %1$s_ops USING bloommap IS %2$L', family, comment);
        FOREACH type IN ARRAY types LOOP
            class := pg_catalog.replace(type, 'any', '');
            EXECUTE pg_catalog.format('CREATE OPERATOR CLASS %1$s_ops DEFAULT FOR TYPE pg_catalog.%2$I
                                       USING bloommap FAMILY %3$s_ops AS OPERATOR 1 pg_catalog.=;
                                       COMMENT ON OPERATOR CLASS %1$s_ops USING bloommap IS %4$L',
                                      class, type, family, comment);
            FOREACH other IN ARRAY pg_catalog.array_remove(types, type) LOOP
                EXECUTE pg_catalog.format('ALTER OPERATOR FAMILY %s_ops USING bloommap
                                           ADD OPERATOR 1 pg_catalog.= (pg_catalog.%I, pg_catalog.%I)',
                                          family, type, other);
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
    OUT pending_entries bigint, OUT free_bytes bigint, OUT merging boolean, OUT usable boolean)
    RETURNS record
    AS 'MODULE_PATHNAME', 'bf_sql_map_info' LANGUAGE c
    STABLE STRICT PARALLEL RESTRICTED COST 1000;
COMMENT ON FUNCTION bloom_map_info(regclass)
    IS 'the size and state of a bloommap index';
