-- What the extension offers to users, less the objects in :oids and the access methods in :methods.
-- With no extension there is no row.
WITH members AS (
    SELECT classid, objid FROM pg_depend JOIN pg_extension e ON e.oid = refobjid WHERE deptype = 'e' AND extname = 'bloomfilter'),
offered (oid, is_used) AS (
    -- Only the server can call a function that takes the type internal.
    SELECT oid, oid = ANY (:'oids') FROM pg_proc WHERE 'internal'::regtype <> ALL (proargtypes)
    UNION ALL SELECT oid, oid = ANY (:'oids') FROM pg_operator
    UNION ALL SELECT oid, oid = ANY (:'oids') FROM pg_class
    UNION ALL SELECT oid, amname = ANY (:'methods') FROM pg_am)
SELECT 'unused: ' || coalesce(string_agg(pg_describe_object(classid, objid, 0), ', ') FILTER (WHERE NOT is_used), 'none')
FROM members JOIN offered ON oid = objid
HAVING count(*) > 0;
