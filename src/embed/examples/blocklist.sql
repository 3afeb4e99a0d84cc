-- The filter that blocklist.html loads, as base64.  The hosts are made up.
CREATE TEMPORARY TABLE blocked_hosts AS
SELECT unnest(ARRAY['malware.example', 'login-bank.example', 'free-prizes.test']) AS host
UNION ALL
SELECT 'phish-' || i || '.example' FROM generate_series(1, 99997) i;

SELECT encode(bloom_agg(host, 0.0001)::bytea, 'base64') FROM blocked_hosts;
