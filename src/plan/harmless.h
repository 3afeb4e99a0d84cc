/*
 * harmless.h
 *		Which expressions may be evaluated for rows that the query would not give them.
 */
#ifndef BF_HARMLESS_H
#define BF_HARMLESS_H

#include "nodes/execnodes.h"

/*
 * True if the expression has no side effect and raises no error for any row, and if it
 * gives one result for a row throughout the statement.
 */
extern bool bf_is_harmless(Node *expression);

/* The same, but it may use the result of a subquery, or a value from an outer query. */
extern bool bf_is_harmless_but_for_parameters(Node *expression);

/* Whether evaluating it now might run a subquery that the query has not needed yet. */
extern bool bf_awaits_subquery(Node *expression, EState *estate);

#endif
