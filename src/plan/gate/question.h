/*
 * question.h
 *		What a gate asks, in the lists that the server copies and sends to workers.
 *
 * A look-up is a list: an index, as a constant, and then a key for each of its columns.
 * A term is a list of look-ups, and a row can only match if one of them finds its key.
 * A question is a list of terms, and the gate closes if one of them finds nothing.
 *
 * A key is an expression that gives a value, or an array of values of which any will
 * do.  It may also be a stand-in for the values of a join's other side: see
 * join_keys.h.
 */
#ifndef BF_GATE_QUESTION_H
#define BF_GATE_QUESTION_H

#include "nodes/primnodes.h"

static inline Oid
bf_lookup_index(const List *lookup)
{
	return DatumGetObjectId(linitial_node(Const, lookup)->constvalue);
}

#define bf_foreach_key(cell, lookup) for_each_from(cell, lookup, 1)

/*
 * The server lets this node pass through a plan as it is.  Its typeMod is the number.
 */
typedef CaseTestExpr BfJoinKeyStandIn;
#define bf_is_stand_in(key) IsA(key, CaseTestExpr)

/* What the planner tells a gate besides. */
typedef struct BfGateSettings
{
	int most_probes;     /* a longer question is not worth asking */
	int join_keys_slot;  /* the parameter that leads to a Bloom Keys node, or -1 */
	int lookahead_slot;  /* likewise to a Bloom Lookahead node */
	bool may_turn_off;   /* the scan costs little more than asking */
	bool keys_may_drift; /* they can change while no parameter does */
	bool spares_empty;   /* working out a key could fail, so an empty table gets none */
} BfGateSettings;

static inline List *
bf_pack_gate_settings(BfGateSettings settings)
{
	return lappend_int(list_make5_int(settings.most_probes, settings.join_keys_slot,
									  settings.lookahead_slot, settings.may_turn_off,
									  settings.keys_may_drift),
					   settings.spares_empty);
}

static inline BfGateSettings
bf_unpack_gate_settings(const List *packed)
{
	return (BfGateSettings){list_nth_int(packed, 0), list_nth_int(packed, 1),
							list_nth_int(packed, 2), list_nth_int(packed, 3),
							list_nth_int(packed, 4), list_nth_int(packed, 5)};
}

#endif
