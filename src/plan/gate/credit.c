/*
 * credit.c
 *		The credit of each index, which outlasts a statement that asks only once.
 */
#include "postgres.h"

#include "plan/gate/credit.h"

#include "common/hashfn.h"

/* An index that loses its place to another starts afresh, which only costs time. */
#define PLACES 4096

int *
bf_credit_of(Oid index)
{
	static struct Place
	{
		Oid index;
		int credit;
	} places[PLACES];
	struct Place *place = &places[murmurhash32(index) % PLACES];

	if (place->index != index)
		*place = (struct Place){index, BF_FULL_CREDIT};
	return &place->credit;
}
