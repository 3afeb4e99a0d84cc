\echo Use "ALTER EXTENSION bloomfilter UPDATE TO '0.2.0'" to load this file. \quit
