/*
 * resolve_cache.c
 *		Resolved indexes kept between calls, so that a probe costs no catalog look-up.
 *
 * A resolved index starts with just its table and index.  The filters of a route are
 * found when a key first takes it, and locked when one first does in each transaction.
 *
 * An invalidation of a relation outdates the resolved indexes that watch it.  One of a
 * role, a schema or a database may change anyone's rights, so it outdates them all.
 */
#include "postgres.h"

#include "index/filter/router.h"
#include "index/filter/resolve_cache.h"
#include "index/filter/walk.h"
#include "pg/lru.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#define MAX_ENTRIES 256

/*
 * A probe starts again if the catalogs change under it, but constant changes must not
 * starve it.  So the answer of this attempt is used anyway.  That is safe, as it has
 * read the catalogs afresh, under the locks that the earlier attempts waited for.
 */
#define LAST_ATTEMPT 2

typedef struct Route
{
	BfFilters filters;
	List *locks;
	uint64 lock_epoch; /* 0 until the route has been walked */
} Route;

typedef struct Entry
{
	BfResolvedIndex resolved; /* first, so that a pointer to it is one to the entry */
	BfLruNode node;
	MemoryContext context; /* holds the entry and all that it points to */
	Oid named;
	Oid user;
	uint64 lock_epoch;
	bool outdated;

	/*
	 * Being filled in.  Simplifying an index's expressions can run functions that
	 * probe, and they must neither use this entry nor drop it.
	 */
	bool busy;

	Route whole_table;
	Route *partitions;
} Entry;

static BfLru entries;

/*
 * Counts the times that this backend may have lost its locks.  An entry or a route that
 * noted another count when it took its locks must take them again.
 */
static uint64 lock_epoch = 1;

/* InvalidOid means that any relation may have changed. */
static void
relation_changed(Datum arg, Oid relation)
{
	dlist_iter place;

	dlist_foreach(place, &entries.items)
	{
		Entry *entry = bf_lru_item(Entry, node, place.cur);

		entry->outdated = entry->outdated || !OidIsValid(relation) ||
						  list_member_oid(entry->resolved.watched, relation);
	}
}

static void
rights_changed(Datum arg, int cache, uint32 hash)
{
	relation_changed(arg, InvalidOid);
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
		CacheRegisterSyscacheCallback(caches[i], rights_changed, 0);
	watching = true;
}

static Entry *
find_entry(Oid named)
{
	dlist_iter place;

	dlist_foreach(place, &entries.items)
	{
		Entry *entry = bf_lru_item(Entry, node, place.cur);

		if (entry->named == named && entry->user == GetUserId() && !entry->busy)
		{
			bf_lru_touch(&entries, &entry->node);
			return entry;
		}
	}
	return NULL;
}

static void
drop_entry(Entry *entry)
{
	Assert(!entry->busy);
	bf_lru_remove(&entries, &entry->node);
	MemoryContextDelete(entry->context);
}

/* An entry is listed before it is filled in, to hear of what changes meanwhile. */
static Entry *
add_entry(Oid named)
{
	MemoryContext context;
	Entry *entry;

	watch_for_changes();
	if (entries.weight >= MAX_ENTRIES && !bf_lru_oldest(Entry, node, &entries)->busy)
		drop_entry(bf_lru_oldest(Entry, node, &entries));

	context = AllocSetContextCreate(CacheMemoryContext, "bloomfilter resolved index",
									ALLOCSET_START_SMALL_SIZES);
	entry = MemoryContextAlloc(context, sizeof(Entry));
	*entry = (Entry){.context = context,
					 .named = named,
					 .user = GetUserId(),
					 .lock_epoch = lock_epoch};
	bf_lru_add(&entries, &entry->node, 1);
	return entry;
}

static Route *
get_route(Entry *entry, int route)
{
	Assert(route >= BF_WHOLE_TABLE && route < bf_partition_routes(&entry->resolved));
	return route == BF_WHOLE_TABLE ? &entry->whole_table : &entry->partitions[route];
}

static void
resolve_entry(Entry *entry, int unused)
{
	bf_resolve_index(&entry->resolved, entry->named, BF_READ_KEYS, ERROR);
	entry->partitions = palloc0(bf_partition_routes(&entry->resolved) * sizeof(Route));
}

static void
add_filter(Relation filter, void *state)
{
	BfFilters *filters = state;

	if (filter == NULL)
		filters->uncovered = true;
	else
		filters->indexes = lappend_oid(filters->indexes, RelationGetRelid(filter));
}

static void
walk_route(Entry *entry, int number)
{
	Route *route = get_route(entry, number);
	BfWalk walk = {.resolved = &entry->resolved,
				   .level = ERROR,
				   .visit = add_filter,
				   .state = &route->filters,
				   .keep_locks = true};

	bf_walk_route(&walk, number);
	route->locks = walk.locked;
	route->lock_epoch = lock_epoch;
}

/* Runs a step in the entry's memory.  One that fails leaves the entry of no use. */
static pg_noinline void
fill_in(Entry *entry, void (*step)(Entry *, int), int route)
{
	MemoryContext caller = MemoryContextSwitchTo(entry->context);

	Assert(!entry->busy);
	entry->busy = true;
	PG_TRY();
	{
		step(entry, route);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		entry->outdated = true;
		entry->busy = false;
		PG_RE_THROW();
	}
	PG_END_TRY();
	entry->busy = false;
	MemoryContextSwitchTo(caller);
}

/*
 * Taking a lock reads invalidations.  Once one outdates the entry, its OIDs may be
 * wrong.
 */
static void
lock_again(const Entry *entry, Oid relation)
{
	if (!entry->outdated)
		LockRelationOid(relation, AccessShareLock);
}

BfResolvedIndex *
bf_resolve_cached(Oid named)
{
	Entry *entry = find_entry(named);

	/* ATTACH PARTITION, GRANT and the like do not wait for the locks that we hold. */
	AcceptInvalidationMessages();
	if (entry != NULL && entry->lock_epoch != lock_epoch)
	{
		lock_again(entry, entry->resolved.table);
		lock_again(entry, entry->resolved.index);
		entry->lock_epoch = lock_epoch;
	}
	if (likely(entry != NULL && !entry->outdated))
		return &entry->resolved;

	if (entry != NULL)
		drop_entry(entry);
	entry = add_entry(named);
	fill_in(entry, resolve_entry, 0);
	return &entry->resolved;
}

const BfFilters *
bf_lock_route(BfResolvedIndex *resolved, int route, int attempt)
{
	static const BfFilters no_filters = {0};
	Entry *entry = (Entry *) resolved;
	Route *known;
	ListCell *cell;

	Assert(!entry->busy && attempt >= 0);
	if (route == BF_NO_PARTITION)
		return entry->outdated && attempt < LAST_ATTEMPT ? NULL : &no_filters;

	known = get_route(entry, route);
	if (known->lock_epoch == 0)
	{
		fill_in(entry, walk_route, route);
		if (attempt >= LAST_ATTEMPT)
			return &known->filters;
	}
	else if (known->lock_epoch != lock_epoch)
	{
		foreach(cell, known->locks)
			lock_again(entry, lfirst_oid(cell));
		known->lock_epoch = lock_epoch;
	}
	return entry->outdated ? NULL : &known->filters;
}
