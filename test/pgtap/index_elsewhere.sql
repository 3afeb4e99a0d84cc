-- Tables whose rows are elsewhere, by stand-ins for the catalogs of TimescaleDB and Citus.
SELECT plan(14);
SET client_min_messages = warning;

CREATE TABLE plain (key integer);
CREATE TABLE parent (key integer);
CREATE TABLE child () INHERITS (parent);
CREATE TABLE parted (key integer) PARTITION BY LIST (key);
CREATE TABLE part PARTITION OF parted DEFAULT;
CREATE TABLE hyper (key integer);
CREATE TABLE chunk () INHERITS (hyper);
CREATE TABLE sharded (key integer);
CREATE VIEW tables AS SELECT unnest('{plain,parent,child,parted,hyper,chunk,sharded}'::regclass[]) AS tab;
SELECT format('CREATE INDEX ON %s USING bloomfilter (key)', tab) FROM tables \gexec

-- A table is invalidated when it is distributed or gets a chunk.  The GRANT stands in for that.
CREATE FUNCTION refused() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    name text;
    names text[] := '{}';
BEGIN
    FOR name IN TABLE tables LOOP
        EXECUTE format('GRANT SELECT ON %s TO PUBLIC', name);
        BEGIN
            ASSERT NOT bloom_index_might_contain(name::regclass, 1);
        EXCEPTION WHEN feature_not_supported THEN
            names := names || name;
        END;
    END LOOP;
    RETURN names;
END $$;

CREATE FUNCTION is_gated(tab regclass) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    plan text;
BEGIN
    EXECUTE format('EXPLAIN (FORMAT json) SELECT FROM %s WHERE key = 1', tab) INTO plan;
    RETURN plan LIKE '%Bloom Gate%';
END $$;

CREATE SCHEMA _timescaledb_catalog;
CREATE TABLE _timescaledb_catalog.chunk AS SELECT 1 AS id, 'chunk'::regclass AS relid;
CREATE TABLE _timescaledb_catalog.hypertable AS
SELECT 1 AS id, name 'public' AS schema_name, name 'hyper' AS table_name, name '_hyper_1' AS associated_table_prefix;
SELECT is(refused(), '{hyper,chunk}', 'a hypertable and its chunk are refused, and no other table');
SELECT ok(NOT is_gated('hyper') AND NOT is_gated('chunk'), 'they are never skipped');
SELECT ok(is_gated('plain') AND is_gated('child') AND is_gated('parted'), 'and the others are');
SELECT is(ARRAY(SELECT table_name::text FROM bloom_indexes ORDER BY 1), '{child,parent,part,parted,plain,sharded}',
          'the view lists the others');

CREATE FUNCTION scans_to_plan(tab regclass) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    catalog regclass := '_timescaledb_catalog.hypertable';
    before bigint := pg_stat_get_xact_numscans(catalog);
BEGIN
    PERFORM is_gated(tab), bloom_index_might_contain(tab, 1);
    RETURN pg_stat_get_xact_numscans(catalog) - before;
END $$;
SELECT format('CREATE TABLE part_%s PARTITION OF parted FOR VALUES IN (%1$s)', i) FROM generate_series(1, 10) i \gexec
SELECT is(scans_to_plan('parted'), 1::bigint, 'the catalog is read once for all partitions');

DROP TABLE _timescaledb_catalog.hypertable;
CREATE TABLE _timescaledb_catalog.hypertable AS SELECT name 'hyper' AS relname, name 'public' AS nspname;
SELECT is(refused(), '{hyper,chunk}', 'columns of other names, in another order');
DROP TABLE _timescaledb_catalog.hypertable;
CREATE TABLE _timescaledb_catalog.hypertable AS SELECT name 'public' AS chunk_schema, 'hyper'::regclass AS relid;
SELECT is(refused(), '{hyper,chunk}', 'a regclass in place of the names');
ALTER TABLE _timescaledb_catalog.hypertable ALTER relid TYPE text;
SELECT is(refused(), '{parent,child,hyper,chunk}', 'a form that we cannot read puts all inheritance in doubt');
SELECT ok(NOT is_gated('chunk'), 'for the gate too');

ALTER TABLE _timescaledb_catalog.hypertable OWNER TO pg_monitor;
SELECT is(refused(), '{}', 'a catalog that any user could have made');
DROP TABLE _timescaledb_catalog.hypertable;
CREATE TYPE _timescaledb_catalog.hypertable AS ();
SELECT is(refused(), '{}', 'a namesake that is no table');

SET allow_system_table_mods = on;
CREATE TABLE pg_catalog.pg_dist_partition AS SELECT 'h' AS method, 'sharded'::regclass AS logicalrelid;
SELECT is(refused(), '{sharded}', 'a distributed table is refused');
SELECT ok(NOT is_gated('sharded') AND is_gated('plain'), 'and never skipped');
INSERT INTO pg_catalog.pg_dist_partition VALUES ('h', NULL);
SELECT is(cardinality(refused()), 7, 'a row that we cannot read could be about any table');
