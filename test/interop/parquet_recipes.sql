-- Applies the table `recipes` to the samples on standard input.
SET client_min_messages = error;
-- No recipe may depend on the session's zone.
SET timezone = 'Asia/Kathmandu';

CREATE TABLE samples (name text, logical text, physical text, scale int, length int, sql_type text,
                      present text[], absent text[], filter text);
\copy samples FROM pstdin (FORMAT csv)

SELECT format('%s - the recipe for %s on %s has a sample', CASE count(name) WHEN 0 THEN 'not ok' ELSE 'ok' END, logical, physical)
FROM recipes LEFT JOIN samples USING (logical, physical) GROUP BY logical, physical;
SELECT format('not ok - %s has no recipe', name) FROM samples LEFT JOIN recipes USING (logical, physical) WHERE key IS NULL;

SELECT format($$
    SELECT format('%%s - pyarrow''s %%s: %%s', CASE WHEN passed THEN 'ok' ELSE 'not ok' END, name, test)
    FROM samples, decode(filter, 'hex') bytes, bloom_import(bytes, 'parquet', %2$L) f,
        overlay(bytes PLACING decode(repeat('00', length(bytes) / 32 * 32), 'hex') FROM length(bytes) %% 32 + 1) cleared,
        LATERAL (VALUES
            ('no key is missed', (SELECT bool_and((f @> (%3$s)) IS TRUE) FROM unnest(present::%4$s[]) v)),
            ('absent keys are refused', (SELECT avg((f @> (%3$s))::int) < 0.05 FROM unnest(absent::%4$s[]) v)),
            ('the same keys set the same bits',
             (SELECT bloom_export(bloom_add_all(bloom_import(cleared, 'parquet', %2$L), array_agg((%3$s)::%2$s))) = bytes
              FROM unnest(present::%4$s[]) v))) t (test, passed)
    WHERE name = %1$L$$, name, key_type, key, sql_type)
FROM samples JOIN recipes USING (logical, physical) \gexec
