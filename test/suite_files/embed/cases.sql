-- As JSON: for each type of key, 40,000 keys, filters of half of them in every
-- native kind, and the answers that SQL gives.
CREATE TEMPORARY TABLE keys AS
SELECT i,
       CASE i % 10
           WHEN 0 THEN 'https://example.org/' || repeat(md5(i::text), i / 10 % 12)
           WHEN 3 THEN 'né' || i || '€😀'
           WHEN 4 THEN i || '  '
           WHEN 7 THEN 'ÿ' || i
           ELSE 'user_' || i END
           || CASE WHEN i % 10000 < 2 THEN repeat('long é', 2000) ELSE '' END AS text,
       CASE i WHEN 1 THEN -9223372036854775808 WHEN 2 THEN 9223372036854775807 WHEN 3 THEN 0
              ELSE ('x' || left(md5(i::text), 16))::bit(64)::bigint >> i % 64 END AS integer,
       md5(i::text)::uuid AS uuid,
       substr(sha256(int4send(i)), 1, i % 33) AS bytea,
       CASE i % 4 WHEN 0 THEN inet '10.0.0.0' + i WHEN 1 THEN inet '2001:db8::' + i * 65537::bigint
                  WHEN 2 THEN set_masklen(inet '10.0.0.0' + i, i % 33) ELSE set_masklen(inet '::ffff:0:0' + i, 128 - i % 3) END AS inet
FROM generate_series(1, 40000) i;

-- Every third row has a NULL, in each field in turn.
CREATE TEMPORARY VIEW rows AS
SELECT i, CASE WHEN i % 12 <> 0 THEN integer END AS integer, CASE WHEN i % 12 <> 3 THEN text END AS text,
       CASE WHEN i % 12 <> 6 THEN uuid END AS uuid, CASE WHEN i % 12 <> 9 THEN inet END AS inet FROM keys;

-- One filter of one layer, and where the kind grows, one of several at a low rate.
SELECT format($$
    SELECT json_build_object('type', %1$L, 'keys', (SELECT json_agg(%3$s ORDER BY i) FROM %4$s),
        'filters', json_agg(json_build_object('kind', kind, 'layers', (bloom_info(f)).layers, 'bytes', f::text,
            'answers', (SELECT string_agg((f @> %2$s)::int::text, '' ORDER BY i) FROM %4$s))))
    FROM bloom_plan(0.01, 1000) p,
        LATERAL (SELECT 0.01, NULL UNION ALL SELECT 0.0001, 1000 WHERE can_add) o (rate, capacity),
        LATERAL (SELECT bloom_agg(DISTINCT %2$s, rate, capacity, kind) AS f FROM %4$s WHERE i <= 20000) b$$, type, key, written, source)
FROM (SELECT type, quote_ident(type), quote_ident(type) || '::text', 'keys' FROM unnest('{text,integer,uuid,inet,bytea}'::text[]) type
      UNION ALL
      SELECT '(integer, text, uuid, inet)', 'ROW("integer", text, uuid, inet)',
             'json_build_array("integer"::text, text, uuid, inet)', 'rows') types (type, key, written, source) \gexec
