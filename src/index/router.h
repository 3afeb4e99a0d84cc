/*
 * router.h
 *		Probing just the partition that a key belongs in.
 *
 * That is possible if the index's columns include those of the partition key.  It
 * also keeps the partitions' error rates from adding up.
 */
#ifndef BF_ROUTER_H
#define BF_ROUTER_H

#include "index/target.h"

/* Returns NULL if the index cannot be routed.  Every partition starts as uncovered. */
extern BfRouter *bf_make_router(Relation table, Relation index);

/* Says which filters answer for a partition of the table, and its descendants. */
extern void bf_set_route(BfRouter *router, Oid partition, BfFilters filters);

/* The filters to probe for a key that has been hashed for a target with a router. */
extern const BfFilters *bf_route(const BfTarget *target, Datum key, Oid type);

/* Returns how many sets of filters a key can be routed to, and points at them. */
extern int bf_routes(const BfTarget *target, const BfFilters **routes);

#endif
