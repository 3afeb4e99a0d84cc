-- As JSON: for each type of key, 100,000 keys, filters of half of them in every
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
       substr(sha256(int4send(i)), 1, i % 33) AS bytea
FROM generate_series(1, 100000) i;

-- One filter of one layer, and where the kind grows, one of several at a low rate.
SELECT format($$
    SELECT json_build_object('type', %1$L, 'keys', (SELECT json_agg(%1$I::text ORDER BY i) FROM keys),
        'filters', json_agg(json_build_object('kind', kind, 'layers', (bloom_info(f)).layers, 'bytes', f::text,
            'answers', (SELECT string_agg((f @> %1$I)::int::text, '' ORDER BY i) FROM keys))))
    FROM bloom_plan(0.01, 1000) p,
        LATERAL (SELECT 0.01, NULL UNION ALL SELECT 0.0001, 1000 WHERE can_add) o (rate, capacity),
        LATERAL (SELECT bloom_agg(DISTINCT %1$I, rate, capacity, kind) AS f FROM keys WHERE i <= 50000) b$$, type)
FROM unnest(ARRAY['text', 'integer', 'uuid', 'bytea']) type \gexec
