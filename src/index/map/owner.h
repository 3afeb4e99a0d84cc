/*
 * owner.h
 *		What every page of a map but the metapage starts with: whose it is.
 *
 * A page that has been given up is used again at once, though a reader may still be on
 * its way there.  The reader compares the owner with the one that it expects.
 */
#ifndef BF_OWNER_H
#define BF_OWNER_H

#include "core/hash.h"
#include "index/buffer_hint.h"
#include "index/map/map.h"

typedef enum BfPageKind
{
	BF_LIST_PAGE = 1,
	BF_RUN_PAGE = 2,
	BF_LEAF_PAGE = 3, /* these two make up a run's directory */
	BF_ROOT_PAGE = 4
} BfPageKind;

typedef struct BfOwner
{
	uint64 number; /* in the list or run, or the run's length up to a directory page */
	uint32 run;    /* 0 for the list */
	uint16 kind;   /* a BfPageKind */
	uint16 check;  /* of the other fields */
} BfOwner;

typedef struct BfMapPage
{
	char header[MAXALIGN(SizeOfPageHeaderData)];
	BfOwner owner;
	uint8 body[BLCKSZ - MAXALIGN(SizeOfPageHeaderData) - sizeof(BfOwner)];
} BfMapPage;

#define BF_BODY_BYTES (BLCKSZ - offsetof(BfMapPage, body))

/* The seed of a page's checksums, so that they fail in another page or index. */
static inline uint64
bf_owner_seed(const BfMap *map, BfOwner owner)
{
	return bf_hash_next(map->meta.identity + owner.number,
						(uint64) owner.run << 16 | owner.kind);
}

static inline BfOwner
bf_owner(const BfMap *map, BfPageKind kind, uint32 run, uint64 number)
{
	BfOwner owner = {.number = number, .run = run, .kind = (uint16) kind};

	owner.check = (uint16) (bf_owner_seed(map, owner) >> 48);
	return owner;
}

static inline BfMapPage *
bf_map_page(Buffer buffer)
{
	return (BfMapPage *) BufferGetPage(buffer);
}

/*
 * Returns the page pinned and share-locked, or InvalidBuffer if the read is outdated.
 */
static inline Buffer
bf_open_owned_page(BfMap *map, BlockNumber block, BfOwner owner)
{
	Buffer buffer = bf_pin_page(map->index, block);

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	if (likely(memcmp(&bf_map_page(buffer)->owner, &owner, sizeof(owner)) == 0))
		return buffer;
	UnlockReleaseBuffer(buffer);
	map->outdated = block;
	return InvalidBuffer;
}

#endif
