/*
 * kind.c
 *		The list of kinds.
 */
#include "core/exchange/exchange.h"

const BfKind *const bf_kinds[] = {&bf_blocked_kind, &bf_classic_kind, &bf_counting_kind,
								  &bf_cuckoo_kind,  &bf_static_kind,  NULL};

static const BfKind *
find_code(const BfKind *const *kind, unsigned code)
{
	while (*kind != NULL && (*kind)->code != code)
		kind++;
	return *kind;
}

const BfKind *
bf_kind_by_code(unsigned code)
{
	const BfKind *kind = find_code(bf_kinds, code);

	return kind != NULL ? kind : find_code(bf_exchange_kinds, code);
}
