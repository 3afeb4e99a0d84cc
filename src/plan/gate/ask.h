/*
 * ask.h
 *		Putting a gate's question to the filters.  In doubt, the answer is maybe.
 *
 * It answers for one table, whose rights the query has checked.
 */
#ifndef BF_GATE_ASK_H
#define BF_GATE_ASK_H

#include "plan/gate/join_keys.h"

#include "nodes/execnodes.h"

typedef struct BfAsker BfAsker;

/*
 * Call it once the snapshot has been taken.  It lives in the current memory
 * context.  With no `context` all keys must be constants, and nothing is counted.
 */
extern BfAsker *bf_begin_asking(List *question, ExprContext *context);
extern void bf_end_asking(BfAsker *asker);

/*
 * False if no row can match.  `join_keys` may be NULL if there are none to be had.  It
 * leaves garbage in the current memory context.
 */
extern bool bf_ask(BfAsker *asker, int most_probes, const BfJoinValues *join_keys);

typedef struct BfHashedKey
{
	Relation index; /* NULL if the question has to be asked in the ordinary way */
	uint64 hash;
} BfHashedKey;

/* The two halves of asking for just one key.  The first starts to fetch its block. */
extern BfHashedKey bf_hash_ahead(BfAsker *asker);
extern bool bf_ask_hashed(BfHashedKey key);

#endif
