/*
 * call.h
 *		Finding the calls that probe a bloom value.
 */
#ifndef BF_BATCH_CALL_H
#define BF_BATCH_CALL_H

#include "plan/node.h"

typedef enum BfCallKeys
{
	BF_ONE_KEY,
	BF_ANY_KEY, /* of an array */
	BF_ALL_KEYS
} BfCallKeys;

typedef struct BfProbeCall
{
	BfCallKeys keys;
	Expr *filter;
	Expr *key;
	Oid collation;
	bool is_negated; /* it is under a NOT */
} BfProbeCall;

/* Whether the condition is @>, <@, && or a function like them, or the NOT of one. */
extern bool bf_is_probe_condition(Node *condition, BfProbeCall *call);

/* Whether the node is itself such a call, or one of bloom_count. */
extern bool bf_is_probe_call(Node *node, BfProbeCall *call);

/* Appends all of those calls within an expression to the list. */
extern List *bf_find_probe_calls(List *calls, Node *expression);

/* A copy of a probe's call, with NULL for its filter. */
extern Node *bf_call_without_filter(Node *node, const BfProbeCall *call);

#endif
