-- What a bloommap index says to wrong use, and what VACUUM says when it cannot rebuild one.
CREATE TEMPORARY TABLE things (id integer PRIMARY KEY, place point, prices money[]);
CREATE INDEX ON things USING bloommap (place);
CREATE INDEX ON things USING bloommap (prices);
CREATE INDEX ON things USING bloommap (id) WITH (fillfactor = 50);
CREATE UNIQUE INDEX ON things USING bloommap (id);
CREATE INDEX ON things USING bloommap (id) INCLUDE (place);
CREATE INDEX ON things USING bloommap (id DESC);
ALTER TABLE things ADD EXCLUDE USING bloommap (id WITH =);

CREATE FUNCTION pg_temp.fragile(key integer) RETURNS integer LANGUAGE plpgsql IMMUTABLE
    AS $$BEGIN RETURN key / current_setting('test.divisor')::integer; END$$;
SET test.divisor = 1;
CREATE INDEX things_map ON things USING bloommap (pg_temp.fragile(id));
ALTER INDEX things_map SET (error_rate = 0.1);
CLUSTER things USING things_map;

SELECT bloom_map_info('things');
SELECT bloom_map_info('things_pkey');
SELECT bloom_map_info(0);
CREATE ROLE regress_map_stranger;
SELECT 'things_map'::regclass::oid AS map \gset
SET ROLE regress_map_stranger;
SELECT bloom_map_info(:map);
RESET ROLE;
DROP ROLE regress_map_stranger;

INSERT INTO things SELECT generate_series(1, 1000);
DELETE FROM things WHERE id > 100;
SET test.divisor = 0;
VACUUM things;
SELECT entries FROM bloom_map_info('things_map');
SET test.divisor = 1;
VACUUM things;
SELECT entries FROM bloom_map_info('things_map');

CREATE OPERATOR CLASS wrong_ops FOR TYPE integer USING bloommap AS OPERATOR 2 =, OPERATOR 1 < (integer, bigint);
SELECT amvalidate(oid) FROM pg_opclass WHERE opcname = 'wrong_ops';
DROP OPERATOR FAMILY wrong_ops USING bloommap;
