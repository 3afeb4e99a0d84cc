-- Compares a peer's replies, on standard input, with what SQL makes of the requests.
SET client_min_messages = error;
CREATE TABLE replies (id int, before text, after text, answers text);
\copy replies FROM pstdin

SELECT format('not ok - nothing was asked about %s keys', type) FROM types WHERE type NOT IN (SELECT type FROM work);
SELECT 'not ok - the peer answered no probe' WHERE NOT EXISTS (SELECT FROM replies WHERE answers <> '-');

SELECT format($$
    SELECT format('%%s - %%s, %%s keys, %%s: %%s', CASE WHEN passed THEN 'ok' ELSE 'not ok' END, %2$L, type, name, test)
    FROM work LEFT JOIN replies USING (id),
        decode(before, 'hex') before_bytes, decode(after, 'hex') after_bytes,
        bloom_import(before_bytes, %2$L, %1$L) started, bloom_import(after_bytes, %2$L, %1$L) ended,
        bloom_might_contain_each(ended, probes::%1$s[]) ours,
        LATERAL (VALUES
            ('import then export gives the same bytes', bloom_export(started) = before_bytes AND bloom_export(ended) = after_bytes),
            ('adding sets the same bits', bloom_export(bloom_add_all(coalesce(built, started), adds::%1$s[])) = after_bytes),
            ('both answer alike', replace(translate(ours::text, 'tf{}', '10'), ',', '') = answers AND answers LIKE '%%0%%'),
            ('no key is missed', (SELECT bool_and(found) FROM unnest(ours, parts) p (found, part)
                                  WHERE part = 1 AND built IS NOT NULL OR part = 2 AND adding))) t (test, passed)
    WHERE type = %1$L AND (test, answers) IS DISTINCT FROM ('both answer alike', '-')$$, type, :'format')
FROM types \gexec
