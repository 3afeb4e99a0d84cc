/*
 * kind.c
 *		The list of kinds.
 */
#include "core/kind.h"

const BfKind *const bf_kinds[] = {&bf_blocked_kind, &bf_classic_kind, &bf_counting_kind,
								  &bf_cuckoo_kind,  &bf_static_kind,  NULL};

const BfKind *
bf_kind_by_code(unsigned code)
{
	const BfKind *const *kind = bf_kinds;

	while (*kind != NULL && (*kind)->code != code)
		kind++;
	return *kind;
}
