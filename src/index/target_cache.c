/*
 * target_cache.c
 *		Targets kept between calls, so that a probe costs no catalog look-up.
 *
 * So much can change a target (its tables, their children, types, roles) that any
 * invalidation outdates them all.  One takes microseconds to resolve again.
 */
#include "postgres.h"

#include "index/target.h"

#include "access/xact.h"
#include "catalog/index.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#define MAX_ENTRIES 256

typedef struct Entry
{
	dlist_node node;
	MemoryContext context; /* holds the entry and its target */
	const BfTarget *target;

	Oid asked;
	Oid user;
	uint64 catalog_version;
	uint64 lock_epoch;

	/* What the index was called when it was first asked for. */
	Oid schema;
	char *name;
	bool was_valid;
} Entry;

/* The most recently used first. */
static dlist_head entries = DLIST_STATIC_INIT(entries);
static int entry_count;

static uint64 catalog_version;

/* Counts the times that this backend may have lost its locks. */
static uint64 lock_epoch;

static void
relation_changed(Datum arg, Oid relation)
{
	catalog_version++;
}

static void
catalog_changed(Datum arg, int cache, uint32 hash)
{
	catalog_version++;
}

static void
transaction_ended(XactEvent event, void *arg)
{
	lock_epoch++;
}

static void
subtransaction_ended(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
					 void *arg)
{
	lock_epoch += event == SUBXACT_EVENT_ABORT_SUB;
}

static void
watch_for_changes(void)
{
	static const int caches[] = {AUTHOID, AUTHMEMROLEMEM, DATABASEOID, NAMESPACEOID};
	static bool watching;

	if (watching)
		return;
	RegisterXactCallback(transaction_ended, NULL);
	RegisterSubXactCallback(subtransaction_ended, NULL);
	CacheRegisterRelcacheCallback(relation_changed, 0);
	for (size_t i = 0; i < lengthof(caches); i++)
		CacheRegisterSyscacheCallback(caches[i], catalog_changed, 0);
	watching = true;
}

static Entry *
find_entry(Oid index)
{
	dlist_iter place;

	dlist_foreach(place, &entries)
	{
		Entry *entry = dlist_container(Entry, node, place.cur);

		if (entry->asked == index && entry->user == GetUserId())
		{
			dlist_move_head(&entries, place.cur);
			return entry;
		}
	}
	return NULL;
}

static void
drop_entry(Entry *entry)
{
	dlist_delete(&entry->node);
	entry_count--;
	MemoryContextDelete(entry->context);
}

/*
 * REINDEX CONCURRENTLY passes an index's name on to a new one, and drops the old.
 * A statement that looked the name up just before that goes on with the new one.
 * An index that was invalid all along has merely been renamed.
 */
static Oid
successor(const Entry *entry)
{
	Oid named;

	LockRelationOid(entry->target->table, AccessShareLock);
	if (SearchSysCacheExists1(INDEXRELID, ObjectIdGetDatum(entry->asked)) &&
		(get_index_isvalid(entry->asked) || !entry->was_valid))
		return entry->asked;
	named = get_relname_relid(entry->name, entry->schema);
	return IndexGetRelation(named, true) == entry->target->table ? named : entry->asked;
}

/* The entry joins the cache only when it is whole, since resolving may fail. */
static pg_noinline const BfTarget *
resolve(Oid asked, Entry *old)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "bloomfilter target", ALLOCSET_START_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Entry *entry = palloc(sizeof(Entry));

	watch_for_changes();
	*entry = (Entry){.context = context,
					 .asked = asked,
					 .user = GetUserId(),
					 .catalog_version = catalog_version,
					 .lock_epoch = lock_epoch};
	entry->target = bf_resolve_target(old ? successor(old) : asked, ERROR);
	entry->schema = get_rel_namespace(entry->target->index);
	entry->name = get_rel_name(entry->target->index);
	entry->was_valid = get_index_isvalid(entry->target->index);
	MemoryContextSwitchTo(caller);

	/* Simplifying the index's expressions can run functions, which may have probed. */
	if ((old = find_entry(asked)) != NULL)
		drop_entry(old);
	else if (entry_count == MAX_ENTRIES)
		drop_entry(dlist_tail_element(Entry, node, &entries));
	MemoryContextSetParent(context, CacheMemoryContext);
	dlist_push_head(&entries, &entry->node);
	entry_count++;
	return entry->target;
}

const BfTarget *
bf_target(Oid index)
{
	Entry *entry = find_entry(index);
	ListCell *cell;

	/* ATTACH PARTITION, GRANT and the like do not wait for the locks that we hold. */
	AcceptInvalidationMessages();
	if (entry != NULL && entry->lock_epoch != lock_epoch &&
		entry->catalog_version == catalog_version)
	{
		foreach(cell, entry->target->relations)
			LockRelationOid(lfirst_oid(cell), AccessShareLock);
		entry->lock_epoch = lock_epoch;
	}
	if (entry != NULL && entry->catalog_version == catalog_version)
		return entry->target;
	return resolve(index, entry);
}
