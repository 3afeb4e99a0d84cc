-- Random schemas and queries give the same rows and errors with skipping on and off.
SELECT plan(4);
SET client_min_messages = warning;
SELECT setseed(0.5) AS seeded \gset
SELECT EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i' AND collname = 'und-x-icu') AS has_icu \gset
\if :has_icu
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
\else
CREATE COLLATION caseless FROM "C";
\endif
CREATE DOMAIN word AS text;

-- Types that SQL compares with each other, and values that are equal in sly ways.
CREATE TABLE families (types text[], literals text[]);
INSERT INTO families VALUES
    ('{smallint,integer,bigint,numeric,real,float8}', '{0,-0,1,7,-7,100,32767}'),
    ('{numeric,real,float8}', '{0,-0.0,0.1,0.5,7,7.00,16777217,1e20,NaN,Infinity}'),
    ('{text,varchar,char(4),name,citext,word}', '{"",a,A,"a ","a  "," a",é,É,ß,b}'),
    ('{date,timestamp,timestamptz}', '{2020-01-01,2020-01-01 12:00,2020-01-02,2020-01-01 0:00+02,infinity}'),
    ('{interval,time}', '{24:00,00:00,01:00,1:00:00.0}'),
    ('{interval}', '{1 day,24 hours,1 mon,30 days,-1 day 48:00,0}'),
    ('{inet,cidr}', '{10.0.0.0,10.0.0.0/8,10.0.0.0/32,::1,::ffff:10.0.0.0}'),
    ('{bytea}', '{"",a,"a ",b}');

CREATE FUNCTION pick(choices text[]) RETURNS text VOLATILE
RETURN choices[1 + floor(random() * cardinality(choices))];

CREATE FUNCTION literal(family families, type text) RETURNS text VOLATILE
RETURN format('%L::%s', CASE WHEN random() < 0.95 THEN pick(family.literals) END, type);

CREATE FUNCTION make_schema(family families, type text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    shape text := pick('{plain,partitioned,inherited}');
    tables text[] := CASE shape WHEN 'plain' THEN '{t}'::text[] ELSE '{t,t0,t1}' END;
BEGIN
    EXECUTE format('CREATE TEMPORARY TABLE t (part integer, a %1$s, b %1$s) %2$s', type,
                   CASE shape WHEN 'partitioned' THEN 'PARTITION BY LIST (part)' END);
    FOR part IN 0..cardinality(tables) - 2 LOOP
        EXECUTE format(CASE shape WHEN 'partitioned' THEN 'CREATE TEMPORARY TABLE t%1$s PARTITION OF t FOR VALUES IN (%1$s)'
                       ELSE 'CREATE TEMPORARY TABLE t%s () INHERITS (t)' END, part);
    END LOOP;
    FOR step IN 1..14 LOOP
        IF step % 3 = 0 THEN
            EXECUTE format('CREATE INDEX ON %s USING bloomfilter %s', pick(tables),
                           pick('{(a),(a),(b),"(a, b)","(part, a)","(a) WHERE part = 1"}' ||
                                CASE WHEN 'text' = ANY (family.types) THEN '{(lower(a))}'::text[] END));
        ELSE
            EXECUTE format('INSERT INTO %s VALUES (%s, %s, %s)', CASE shape WHEN 'inherited' THEN pick(tables) ELSE 't' END,
                           step % 2, literal(family, type), literal(family, type));
        END IF;
    END LOOP;
    IF random() < 0.3 THEN
        EXECUTE format('CREATE INDEX ON %s (a)', pick(tables));
    END IF;
    UPDATE t SET a = b WHERE random() < 0.2;
END $$;

-- A condition, in which @ stands for a key.
CREATE FUNCTION condition(family families, type text) RETURNS text VOLATILE
RETURN replace(replace(pick(ARRAY[
    'a = @', 'a = @', '@ = a', 'a IN (@, #)', 'a = ANY (ARRAY[@, #])', 'a = ALL (ARRAY[@])', 'a <> @', 'NOT a = @',
    'a = @ OR b = #', 'a = @ AND b = #', 'b = @ AND a IN (#, @)', 'a = @ AND part = 1', 'a = @ AND part IN (0, 1)',
    'a = @ OR a = #', '(a, b) IN ((@, #), (#, #), (@, @))', 'part = 1 AND (a = @ OR b = @ AND a IS NULL)', 'a = @ OR b IS NULL',
    'a = b AND b = @', 'a IS NOT DISTINCT FROM @', 'lower(a) = lower(@)', 'a::~ = @', 'a::~ = @',
    'a = coalesce(@, #)', 'a = @ COLLATE caseless', 'a = @ COLLATE "C"', 'part = 2 AND a = (@::text || ''?'')::~']),
    '#', literal(family, type)), '~', pick(family.types));

-- The statement's rows or SQLSTATE, with its changes undone.
CREATE FUNCTION outcome(statement text, skipping boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    rows text;
BEGIN
    PERFORM set_config('bloomfilter.enable_skipping', skipping::text, true);
    EXECUTE statement INTO rows;
    RAISE USING ERRCODE = 'UNDO0';
EXCEPTION
    WHEN SQLSTATE 'UNDO0' THEN RETURN 'rows: ' || coalesce(rows, '');
    WHEN OTHERS THEN RETURN SQLSTATE;
END $$;

CREATE TABLE trials (statement text, with_skipping text, without text, plan text);

CREATE FUNCTION try_query(family families, own_type text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    type text := CASE WHEN random() < 0.5 THEN own_type ELSE pick(family.types) END;
    key text := literal(family, type);
    form text := pick('{constant,constant,parameter,subquery,outer,lateral,join,join,exists,update,delete}');
    clause text := replace(condition(family, type), '@', CASE
        WHEN form = 'parameter' THEN '$1'
        WHEN form = 'subquery' THEN format('(SELECT %s)', key)
        WHEN form IN ('outer', 'lateral', 'exists') THEN 'o.key'
        WHEN form = 'join' THEN pick(ARRAY['o.key', 'o.key', key])
        ELSE key END);
    keys text := format('(VALUES (%s), (%s)) o (key)', key, literal(family, type));
    query text := format($q$WITH r AS (%s) SELECT string_agg(r::text, ' ' ORDER BY r::text COLLATE "C") FROM r$q$, CASE form
        WHEN 'outer' THEN format('SELECT (SELECT count(*) FROM t WHERE %s) FROM %s', clause, keys)
        WHEN 'lateral' THEN format('SELECT * FROM %s LEFT JOIN LATERAL (SELECT * FROM t WHERE %s OFFSET 0) t ON true', keys, clause)
        WHEN 'join' THEN format('SELECT * FROM %s %s JOIN t ON %s', keys, pick('{LEFT,RIGHT,INNER}'), clause)
        WHEN 'exists' THEN format('SELECT * FROM %s WHERE %s (SELECT FROM t WHERE %s)', keys, pick('{EXISTS,NOT EXISTS}'), clause)
        WHEN 'update' THEN format('UPDATE t SET b = a WHERE %s RETURNING *', clause)
        WHEN 'delete' THEN format('DELETE FROM t WHERE %s RETURNING *', clause)
        ELSE 'SELECT * FROM t WHERE ' || clause END);
    statement text := CASE form WHEN 'parameter'
        THEN format('DEALLOCATE ALL; PREPARE q (%s) AS %s; %%s EXECUTE q (%s)', type, query, key) ELSE '%s' || query END;
BEGIN
    INSERT INTO trials VALUES (statement, outcome(format(statement, ''), true), outcome(format(statement, ''), false),
                               outcome(format(statement, 'EXPLAIN (ANALYZE, FORMAT yaml) '), true));
END $$;

SET plan_cache_mode = force_generic_plan;
SET timezone = 'Europe/Athens';
DO $$
DECLARE
    family families;
    type text;
BEGIN
    FOR family IN TABLE families LOOP
        FOREACH type IN ARRAY family.types || family.types LOOP
            PERFORM make_schema(family, type);
            PERFORM try_query(family, type) FROM generate_series(1, 60);
            DROP TABLE t CASCADE;
            COMMIT;
        END LOOP;
    END LOOP;
END $$;

SELECT is_empty('SELECT statement, with_skipping, without FROM trials WHERE with_skipping <> without',
                'skipping changes no result and no error');
SELECT cmp_ok(count(*), '>', 300::bigint, 'many queries skipped a table')
FROM trials WHERE plan ~ 'Closed: [1-9]';
SELECT cmp_ok(count(*), '>', 15::bigint, 'some by the keys of a join')
FROM trials WHERE plan ~ 'ANY Bloom Keys\)"\s+Asked: \d+\s+Closed: [1-9]';
SELECT cmp_ok(count(*), '>', 200::bigint, 'many found rows behind a gate')
FROM trials WHERE plan LIKE '%Bloom Gate%' AND without <> 'rows: ';
