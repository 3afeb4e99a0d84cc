/*
 * stored.h
 *		Reading parts of a filter that is out of line and not compressed.
 *
 * Such a filter lies in a TOAST table, in chunks of about 2 kB.  A probe needs only the
 * head and a few bytes of each layer, so it can leave the other chunks unread.
 */
#ifndef BF_STORED_H
#define BF_STORED_H

#include "core/filter.h"
#include "pg/compat.h"

#include "access/detoast.h"
#include "access/heaptoast.h"
#include "utils/rel.h"

typedef struct BfStored
{
	struct varatt_external pointer;
	Relation toast;
	int slices; /* fetched so far */
	union
	{
		struct varlena slice;
		char bytes[VARHDRSZ + BF_MAX_FETCH];
		int32 alignment;
	} buffer;
} BfStored;

/* Whether the datum is such a filter, and if so its pointer. */
extern bool bf_is_stored(Datum datum, struct varatt_external *pointer);

extern void bf_stored_open(BfStored *stored, const struct varatt_external *pointer);
extern void bf_stored_close(BfStored *stored);

static inline size_t
bf_stored_size(const struct varatt_external *pointer)
{
	return pointer->va_rawsize - VARHDRSZ;
}

/* Reads and checks the head.  The layers get no data. */
extern void bf_stored_read_head(BfStored *stored, BfFilter *filter);

/* Reads the whole image to VARDATA(into), which need not be aligned. */
extern void bf_stored_read_all(BfStored *stored, struct varlena *into);

/* A BfFetch. */
extern const uint8_t *bf_stored_fetch(void *source, size_t offset, size_t length);

#endif
