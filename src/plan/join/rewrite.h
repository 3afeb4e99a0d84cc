/*
 * rewrite.h
 *		Join filters: dropping rows that a hash join cannot match, as early as is right.
 *
 * The server plans a query as it always does, and we then add filters to the finished
 * plan.  The README explains the nodes and the rules.
 */
#ifndef BF_JOIN_REWRITE_H
#define BF_JOIN_REWRITE_H

/* Defines the settings, and hooks into the planner. */
extern void bf_install_join_filters(void);

#endif
