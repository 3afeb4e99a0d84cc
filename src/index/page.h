/*
 * page.h
 *		Writing the pages of an index, and logging them.
 *
 * A page is either written whole, which logs an image of it, or changed in a few
 * places, which logs a generic WAL record.  Recovery needs no library for either.
 * Nothing here knows what the pages hold.
 */
#ifndef BF_PAGE_H
#define BF_PAGE_H

#include "storage/bufmgr.h"
#include "utils/rel.h"

#define BF_META_PAGE 0

/* New bytes for a range of a page.  They must not lie between pd_lower and pd_upper. */
typedef struct BfPageChange
{
	void *place; /* in the buffer */
	const void *bytes;
	size_t length;
} BfPageChange;

#define BF_MAX_PAGE_CHANGES 2

extern void bf_damaged_page(Relation index, BlockNumber page) pg_attribute_cold;

/*
 * Starts an image whose first `used` bytes, the server's header included, are logged.
 */
extern void bf_set_page_header(char *image, size_t used);

/*
 * Replaces a page, or appends it to a fork that has this many.  The caller must be the
 * only one who can extend the index.
 */
extern void bf_put_page(Relation index, ForkNumber fork, BlockNumber number,
						BlockNumber existing, const char *image);

/* Makes all the changes or none, to a buffer that is locked exclusively. */
extern void bf_change_page(Relation index, Buffer buffer, const BfPageChange *changes,
						   int count);

#endif
