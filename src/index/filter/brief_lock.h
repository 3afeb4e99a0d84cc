/*
 * brief_lock.h
 *		Work that takes an exclusive lock on an index, and is no part of a transaction.
 */
#ifndef BF_BRIEF_LOCK_H
#define BF_BRIEF_LOCK_H

/*
 * Runs it in a subtransaction that is rolled back.  That frees its locks at once, also
 * on standbys, which would otherwise keep them until our transaction ends.
 */
extern void bf_run_and_unlock(void (*work)(Oid index), Oid index);

#endif
