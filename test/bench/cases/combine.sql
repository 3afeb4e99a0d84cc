-- Union, intersection and bloom_info of 100 MB filters, beside reading their inputs.
\ir ../one_process.sql
SELECT bench.table_of('pair', $$
    SELECT a, b, a::bytea AS a_bytes, b::bytea AS b_bytes
    FROM (SELECT bloom_agg(i, 0.01, 8.1e7) FILTER (WHERE i % 2 = 0) AS a,
                 bloom_agg(i, 0.01, 8.1e7) FILTER (WHERE i % 2 = 1) AS b
          FROM (SELECT generate_series(1, 40000000) i) s) filters$$) AS made \gset

-- get_byte fetches a whole value, and does nothing with it.
SELECT concat_ws(E'\n',
    bench.report('union', s[3], s[1], '<= 2', 1e6),
    bench.report('intersection', s[4], s[1], '<= 2', 1e6),
    bench.report('bloom_info', s[5], s[2], '<= 2', 1e6))
FROM bench.seconds('SELECT get_byte(a_bytes, 0), get_byte(b_bytes, 0) FROM pair',
    'SELECT get_byte(a_bytes, 0) FROM pair', 'SELECT (a | b) IS NULL FROM pair',
    'SELECT (a & b) IS NULL FROM pair', 'SELECT bloom_info(a) FROM pair') s;
