/*
 * side_effects.h
 *		Whether it could matter for how many rows a part of a plan is run.
 */
#ifndef BF_JOIN_SIDE_EFFECTS_H
#define BF_JOIN_SIDE_EFFECTS_H

#include "plan/join/statement.h"

/*
 * True if a node or any below it calls a volatile function, or locks or changes rows.
 */
extern bool bf_has_side_effects(BfStatement *statement, Plan *plan);

/* The same for expressions, and the subqueries in them. */
extern bool bf_expressions_have_side_effects(BfStatement *statement, List *expressions);

#endif
