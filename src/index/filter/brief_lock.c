/*
 * brief_lock.c
 *		Work that takes an exclusive lock on an index, and is no part of a transaction.
 */
#include "postgres.h"

#include "index/filter/brief_lock.h"

#include "access/xact.h"
#include "utils/resowner.h"

void
bf_run_and_unlock(void (*work)(Oid index), Oid index)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;

	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		work(index);
	}
	PG_FINALLY();
	{
		RollbackAndReleaseCurrentSubTransaction();
		MemoryContextSwitchTo(caller);
		CurrentResourceOwner = owner;
	}
	PG_END_TRY();
}
