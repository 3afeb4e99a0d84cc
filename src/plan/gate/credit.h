/*
 * credit.h
 *		Turning a gate off while it does not pay, and on again when it would.
 *
 * Each question costs a credit, and each scan that it spares earns some.  A gate with
 * no credit does not ask.  But a scan that finds no row is a sign that it might have
 * closed, and that earns it one more question.
 */
#ifndef BF_GATE_CREDIT_H
#define BF_GATE_CREDIT_H

#define BF_FULL_CREDIT 128

/* A look-up in a btree that is in memory takes about as long as this many questions. */
#define BF_CREDIT_FOR_CLOSING 5

/* What this backend's statements share for an index.  It starts as full. */
extern int *bf_credit_of(Oid index);

static inline void
bf_pay_for_question(int *credit, bool may_match)
{
	*credit =
		Min(*credit - 1 + (may_match ? 0 : BF_CREDIT_FOR_CLOSING), BF_FULL_CREDIT);
}

static inline void
bf_note_empty_scan(int *credit)
{
	*credit = Max(*credit, 1);
}

#endif
