/*
 * router.h
 *		Probing just the partition that a key belongs in.
 *
 * That is possible if the index's columns include those of the partition key.  It also
 * keeps the partitions' error rates from adding up.
 */
#ifndef BF_ROUTER_H
#define BF_ROUTER_H

#include "index/filter/resolve.h"

/*
 * A route is the set of tables that a key is looked for in.  It is one of these, or the
 * number of one of the table's partitions, which stands for its descendants too.
 */
#define BF_WHOLE_TABLE (-1)
#define BF_NO_PARTITION (-2)

/* Returns NULL if the index cannot be routed.  It opens no partition. */
extern BfRouter *bf_make_router(Relation table, Relation index);

/* The route of a key that has been hashed for a resolved index with a router. */
extern int bf_route(const BfResolvedIndex *resolved, Datum key, Oid type);

/* How many partitions a key can be routed to: none without a router. */
extern int bf_partition_routes(const BfResolvedIndex *resolved);
extern Oid bf_route_partition(const BfResolvedIndex *resolved, int route);

/* Whether the resolved index has a router, and more than this many descendants. */
extern bool bf_routes_among_more_than(const BfResolvedIndex *resolved, int tables);

#endif
