-- What a user is told.
\set SHOW_CONTEXT never

-- Options
SELECT bloom_create(0);
SELECT bloom_create('NaN');
SELECT bloom_create(1000, 0.01);
SELECT bloom_create(NULL);
SELECT bloom_create(0.01, -1);
SELECT bloom_create(0.01, 'Infinity');
SELECT bloom_create_classic(3, 256);
SELECT bloom_agg(i, 2) FROM generate_series(1, 0) i;
SELECT bloom_agg(0.01, i) FROM generate_series(1, 3) i;
SELECT bloom_agg(i, 0.01, i) FROM generate_series(1, 3) i;

-- Keys
CREATE TYPE mood AS ENUM ('calm');
SELECT bloom_agg('calm'::mood);
SELECT bloom_create(key_type => 'json');
SELECT bloom_agg(1) @> 1::float8;
SELECT bloom_agg(1) @> ARRAY[1];
SELECT bloom_agg(1) + bloom_agg(2);
SELECT bloom_agg(ROW(1, 2)) @> 1;
SELECT bloom_agg(ROW(1, 2)) @> ROW(1);
SELECT bloom_agg(current_date) @> 'today';
SELECT bloom_agg(now()) @> '2024-01-01 12:00';
SELECT bloom_might_contain('alice', bloom_create());
DROP TYPE mood;

-- Values
SELECT '\x00'::bloom;
SELECT left(bloom_create()::text, 21)::bloom;
SELECT convert_to(bloom_create()::text, 'UTF8')::bloom;
SELECT encode(bloom_create()::bytea, 'base64')::bloom;
SELECT bloom_export(bloom_create(kind => 'guava'))::bloom;
SELECT set_byte(bloom_create()::bytea, 4, 9)::bloom;
SELECT set_byte(bloom_create()::bytea, 99, 1)::bloom;

-- A failed update leaves the stored filter as it was.
CREATE TABLE kept AS SELECT bloom_agg(1) AS f;
UPDATE kept SET f = f | (bloom_create(kind => 'classic') + 2);
UPDATE kept SET f = f & (bloom_create() + 'two');
UPDATE kept SET f = bloom_add_all(f, ARRAY['2', 'three']);
SELECT f = (SELECT bloom_agg(1)) AS unchanged FROM kept;
DROP TABLE kept;

-- One warning for a statement, however many of its unions miss the target.
CREATE TABLE full_filters AS SELECT bloom_agg(i, 0.01, 5000) AS f FROM generate_series(0, 19999) i GROUP BY i % 4;
SELECT count(a.f | b.f) FROM full_filters a, full_filters b;
SELECT (bloom_info(bloom_union_agg(f))).layers FROM full_filters;
DO $$
DECLARE
    united bloom;
BEGIN
    FOR repeat IN 1..3 LOOP
        FOR united IN SELECT bloom_union_agg(f) FROM full_filters LOOP
        END LOOP;
    END LOOP;
END $$;
DROP TABLE full_filters;
