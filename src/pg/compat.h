/*
 * compat.h
 *		All that differs between PostgreSQL majors.  Include it after postgres.h.
 *
 * Each macro here stands for something whose name or arguments changed, so that no
 * other file tests PG_VERSION_NUM.
 */
#ifndef BF_COMPAT_H
#define BF_COMPAT_H

#include "fmgr.h"

#if PG_VERSION_NUM < 150001
#error "PostgreSQL 15.1 or later is required"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#define BF_ERROR_CONTEXT(fcinfo) ((fcinfo)->context)
#define BF_SQL_FUNCTION(name) PG_FUNCTION_INFO_V1(name)
#else
/*
 * The build hides all symbols.  From 16 on the server's macros export the functions
 * that it calls, and before that we must do so ourselves.
 */
#undef PGDLLEXPORT
#define PGDLLEXPORT __attribute__((visibility("default")))
#define BF_SQL_FUNCTION(name)                                                          \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                   \
	PG_FUNCTION_INFO_V1(name)
extern PGDLLEXPORT void _PG_init(void);

/* Input errors are soft from 16 on. */
#define BF_ERROR_CONTEXT(fcinfo) NULL
#define ereturn(context, value, ...) ereport(ERROR, __VA_ARGS__)
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

/* The joins that are a left, anti or semi join with the sides exchanged. */
#if PG_VERSION_NUM >= 180000
#define BF_IS_RIGHT_JOIN(type)                                                         \
	((type) == JOIN_RIGHT || (type) == JOIN_RIGHT_ANTI || (type) == JOIN_RIGHT_SEMI)
#elif PG_VERSION_NUM >= 160000
#define BF_IS_RIGHT_JOIN(type) ((type) == JOIN_RIGHT || (type) == JOIN_RIGHT_ANTI)
#else
#define BF_IS_RIGHT_JOIN(type) ((type) == JOIN_RIGHT)
#define PHJ_BUILD_HASH_INNER PHJ_BUILD_HASHING_INNER
#endif

#if PG_VERSION_NUM >= 170000
#define bf_lock_held_by_me(tag, mode) LockHeldByMe(tag, mode, false)
#else
#define bf_lock_held_by_me LockHeldByMe
#endif

#if PG_VERSION_NUM >= 160000
#define bf_schema_aclcheck(...) object_aclcheck(NamespaceRelationId, __VA_ARGS__)
#define bf_function_aclcheck(...) object_aclcheck(ProcedureRelationId, __VA_ARGS__)
#define bf_relation_file(relation) ((relation)->rd_locator)
#define bf_attrmap_by_name(from, to) build_attrmap_by_name(from, to, false)
#define bf_decode_time(decode, ...) (decode)(__VA_ARGS__, &(DateTimeErrorExtra){0})
#define bf_rows_read(relation) ((relation)->pgstat_info->counts.tuples_returned)
#else
#define bf_schema_aclcheck pg_namespace_aclcheck
#define bf_function_aclcheck pg_proc_aclcheck
#define bf_relation_file(relation) ((relation)->rd_node)
#define bf_attrmap_by_name build_attrmap_by_name
#define bf_decode_time(decode, ...) (decode)(__VA_ARGS__)
#define bf_rows_read(relation) ((relation)->pgstat_info->t_counts.t_tuples_returned)
#endif

#if PG_VERSION_NUM >= 160000
#define bf_implied_join_clauses(...) generate_join_implied_equalities(__VA_ARGS__, NULL)
#define bf_adjust_for_child(root, node, child)                                         \
	adjust_appendrel_attrs_multilevel(root, node, child, (child)->top_parent)
#else
#define bf_implied_join_clauses generate_join_implied_equalities
#define bf_adjust_for_child(root, node, child)                                         \
	adjust_appendrel_attrs_multilevel(root, node, (child)->relids,                     \
									  (child)->top_parent_relids)
#endif

#if PG_VERSION_NUM >= 180000
#define bf_vacuum_delay_point() vacuum_delay_point(false)
#define bf_count_index_search(scan)                                                    \
	((scan)->instrument ? (scan)->instrument->nsearches++ : 0)
#else
#define bf_count_index_search(scan) ((void) 0)
#define bf_vacuum_delay_point vacuum_delay_point
#endif

#if PG_VERSION_NUM >= 180000
#define bf_vacuum_may_truncate(options)                                                \
	((options) && (options)->vacuum_truncate_set ? (options)->vacuum_truncate          \
												 : vacuum_truncate)
#else
#define bf_vacuum_may_truncate(options) (!(options) || (options)->vacuum_truncate)
#endif

/* Reading and writing rows.  From 16 on, a HOT update may need BRIN entries. */
#if PG_VERSION_NUM >= 160000
#define BfIndexesToUpdate TU_UpdateIndexes
#define BF_ALL_INDEXES TU_All
#define bf_insert_index_tuples(which, ...)                                             \
	ExecInsertIndexTuples(__VA_ARGS__, NIL, (which) == TU_Summarizing)
#else
#define BfIndexesToUpdate bool
#define BF_ALL_INDEXES true
#define bf_insert_index_tuples(which, ...) ExecInsertIndexTuples(__VA_ARGS__, NIL)
#endif
#if PG_VERSION_NUM >= 180000
#define bf_begin_index_scan(table, index, snapshot, keys)                              \
	index_beginscan(table, index, snapshot, NULL, keys, 0)
#define bf_has_no_conflict(...)                                                        \
	ExecCheckIndexConstraints(__VA_ARGS__, &(ItemPointerData){0},                      \
							  &(ItemPointerData){0}, NIL)
#else
#define bf_begin_index_scan(table, index, snapshot, keys)                              \
	index_beginscan(table, index, snapshot, keys, 0)
#define bf_has_no_conflict(...)                                                        \
	ExecCheckIndexConstraints(__VA_ARGS__, &(ItemPointerData){0}, NIL)
#endif

/*
 * Before 17, a parallel operation cannot start the subtransaction that catches errors.
 */
#define BF_CAN_CATCH_ERRORS() (PG_VERSION_NUM >= 170000 || !IsInParallelMode())

/* Before 17, old_snapshot_threshold lets VACUUM remove rows that a snapshot can see. */
#if PG_VERSION_NUM >= 170000
#define bf_test_for_old_snapshot(snapshot, relation, page) ((void) 0)
#define bf_snapshot_is_too_old(snapshot) false
#else
#define bf_snapshot_is_too_old(snapshot)                                               \
	(old_snapshot_threshold >= 0 &&                                                    \
	 (snapshot)->whenTaken < GetOldSnapshotThresholdTimestamp())
#define bf_test_for_old_snapshot TestForOldSnapshot
#endif

/*
 * The layout of a generic WAL record is private to the server.  List a major here only
 * once the crash suite, which checks WAL consistency, has passed on it.
 */
#ifndef BF_KNOWN_GENERIC_WAL
#define BF_KNOWN_GENERIC_WAL (PG_VERSION_NUM < 190000)
#endif

#endif
