/*
 * evaluate_once.h
 *		Making the planner compute a filter argument once for a whole statement.
 *
 * Two kinds of argument are slow as the planner leaves them.  A large constant, which
 * is what a bound parameter or PL/pgSQL variable becomes, is copied into the plan of
 * each partition, and printed as text for parallel workers.  An expression such as
 * bloom_import($1, ...) is computed again for each row.  Both become (SELECT ...).
 */
#ifndef BF_EVALUATE_ONCE_H
#define BF_EVALUATE_ONCE_H

#include "nodes/supportnodes.h"

/* The call with such arguments of this type replaced, or NULL if it has none. */
extern Node *bf_evaluate_once(const SupportRequestSimplify *request, Oid filter_type);

/* The expression that such a subquery stands for.  Any other argument is returned. */
extern Node *bf_as_written(const struct PlannerInfo *root, Node *argument);

#endif
