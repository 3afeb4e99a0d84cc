/*
 * Planner support, for all that can take one filter and a column
 */

ALTER FUNCTION bloom_might_contain_each(bloom, anycompatiblearray) SUPPORT bloom_probe_support;
ALTER FUNCTION bloom_count(bloom, anycompatible) SUPPORT bloom_probe_support;
ALTER FUNCTION bloom_union(bloom, bloom) SUPPORT bloom_probe_support;
ALTER FUNCTION bloom_intersect(bloom, bloom) SUPPORT bloom_probe_support;
