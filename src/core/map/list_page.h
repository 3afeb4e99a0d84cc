/*
 * list_page.h
 *		One page of a map's pending list: pairs in the order in which they came.
 *
 * The page is a row of 32-bit words.  Most are hashes.  A zero announces that the next
 * word is a heap page's number plus one, and the hashes after it belong to that page.
 * So no key's hash may be zero.  Words are only ever appended, and the checksum is a
 * sum that an append can bring up to date without reading the others.
 */
#ifndef BF_LIST_PAGE_H
#define BF_LIST_PAGE_H

#include "core/map/pairs.h"

typedef struct BfListHead
{
	uint32_t check;
	uint16_t count;     /* of words */
	uint16_t closed;    /* 1 once the page takes no more */
	uint32_t last_page; /* as last announced, so plus one */
} BfListHead;

typedef struct BfListPage
{
	BfListHead head;
	uint32_t words[];
} BfListPage;

/* The seed says which page it is, so that one in the wrong place fails its check. */
extern BfListHead bf_empty_list(uint32_t seed);
extern void bf_close_list(BfListHead *head);

/*
 * Works out an append to an open page that has room for `capacity` words in all.  It
 * updates the head, and puts the words that must follow the old ones in `words`.
 * Returns how many of the hashes that took.  If that is not all, the page is now
 * closed.
 */
extern size_t bf_append_to_list(BfListHead *head, size_t capacity, uint32_t heap_page,
								const uint32_t *hashes, size_t count, uint32_t *words);

/* Some hashes to look for, in rising order, and a quick test that most others fail. */
typedef struct BfWantedHashes
{
	const uint32_t *hashes;
	size_t count;
	uint64_t sieve[256]; /* set only if there are many */
} BfWantedHashes;

extern void bf_want_hashes(BfWantedHashes *wanted, const uint32_t *hashes,
						   size_t count);

/*
 * Puts the page's pairs in `pairs`, which has room for `capacity`: those of the wanted
 * hashes, or all if that is NULL.  Returns how many, or -1 if the page is damaged.
 */
extern int bf_read_list(const BfListPage *page, size_t capacity, uint32_t seed,
						const BfWantedHashes *wanted, BfPair *pairs);

#endif
