-- A filter for each of 100 days of 50,000 events.  The table has a btree on the day, and
-- each copy has one more index, on the order's id.
SET client_min_messages = warning;
SELECT format('SELECT date ''2024-01-01'' + i / 50000 AS day, %s AS order_id FROM generate_series(0, 4999999) i',
              bench.key('bigint', 'i')) AS rows \gset
SELECT count(bench.table_of(name, :'rows')) AS made FROM unnest('{events,events_btree,events_brin}'::text[]) name \gset
CREATE INDEX IF NOT EXISTS events_day ON events (day);
CREATE INDEX IF NOT EXISTS events_btree_id ON events_btree (order_id);
CREATE INDEX IF NOT EXISTS events_brin_id ON events_brin
    USING brin (order_id int8_bloom_ops (n_distinct_per_range = 4440, false_positive_rate = 0.001)) WITH (pages_per_range = 24);
SELECT bench.table_of('event_days', 'SELECT day, bloom_agg(order_id, 0.01, 350000) AS f FROM events GROUP BY day') AS made \gset
VACUUM ANALYZE events, events_btree, events_brin;

SELECT format('filters %s, btree %s, BRIN bloom %s', pg_size_pretty(pg_total_relation_size('event_days')),
              pg_size_pretty(pg_relation_size('events_btree_id')), pg_size_pretty(pg_relation_size('events_brin_id')));

-- BRIN is also timed with no workers, since starting them takes most of its time.
SELECT concat_ws(E'\n',
    bench.report(label || ' id, beside no index', s[1], s[2], '>= 1', 1),
    bench.report(label || ' id, beside a btree', s[1], s[3], '>= 1', 1),
    bench.report(label || ' id, beside BRIN bloom', s[1], s[4], '>= 1', 1),
    bench.report(label || ' id, beside BRIN bloom, no workers', s[1], s[5], '>= 1', 1))
FROM (VALUES ('a present', 2500000 * 2654435761 % 1000000000039), ('an absent', -1)) v (label, id),
    format('SELECT count(day) FROM %%s WHERE order_id = %s::bigint', id) query,
    bench.seconds_within('1 s', ARRAY[
        format(query, 'events') || format(' AND day = ANY (ARRAY(SELECT day FROM event_days WHERE f @> %s))', id),
        format(query, 'events'), format(query, 'events_btree'), format(query, 'events_brin'),
        format('SET max_parallel_workers_per_gather = 0; %s; RESET max_parallel_workers_per_gather',
               format(query, 'events_brin'))]) s;

-- The estimate is not the exact count, so the two answers are not compared.
SELECT bench.compare('distinct ids in one week',
    $$SELECT bloom_cardinality(bloom_union_agg(f)) FROM event_days WHERE day BETWEEN '2024-02-01' AND '2024-02-07'$$,
    $$SELECT count(DISTINCT order_id) FROM events WHERE day BETWEEN '2024-02-01' AND '2024-02-07'$$, '>= 1', 1);
SELECT format('estimated %s of 350000', round(bloom_cardinality(bloom_union_agg(f))))
FROM event_days WHERE day BETWEEN '2024-02-01' AND '2024-02-07';
