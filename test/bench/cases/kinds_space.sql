-- Bits per key for a million keys, and how often absent keys match.
SELECT bench.keys('bigint', 1000000) AS keys \gset

SELECT bench.line(format('%s at %s, bits per key', kind, rate), (bloom_info(f)).bytes * 8 / 1e6::float8, '<= ' || most,
    format('error rate %s, measured %s', (bloom_info(f)).error_rate::float4,
        (SELECT sum(cardinality(array_positions(
                    bloom_might_contain_each(f, ARRAY(SELECT generate_series(-batch * 10000, -batch * 10000 + 9999))), true)))
         FROM generate_series(1, batches) batch)::float4 / (batches * 10000)::float4))
FROM (VALUES ('counting', '{NULL, NULL, NULL}'::float8[]), ('cuckoo', '{11, 14.5, 25}'), ('static', '{7.6, 11, 22}')) k (kind, limits),
    unnest('{0.01, 0.001, 1e-6}'::float8[], '{1000, 1000, 10000}'::int[], limits) r (rate, batches, most),
    LATERAL (SELECT bloom_agg(key, rate, NULL, kind) AS f FROM :keys) s;
