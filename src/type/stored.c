/*
 * stored.c
 *		Reading parts of a filter that is out of line and not compressed.
 */
#include "postgres.h"

#include "core/format.h"
#include "type/stored.h"
#include "type/value.h"

#include "access/table.h"
#include "access/tableam.h"

bool
bf_is_stored(Datum datum, struct varatt_external *pointer)
{
	if (!VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(datum)))
		return false;
	VARATT_EXTERNAL_GET_POINTER(*pointer, DatumGetPointer(datum));
	return !VARATT_EXTERNAL_IS_COMPRESSED(*pointer);
}

void
bf_stored_open(BfStored *stored, const struct varatt_external *pointer)
{
	stored->pointer = *pointer;
	stored->toast = table_open(pointer->va_toastrelid, AccessShareLock);
	stored->slices = 0;
}

void
bf_stored_close(BfStored *stored)
{
	table_close(stored->toast, AccessShareLock);
}

static void
read_slice(BfStored *stored, size_t offset, size_t length, struct varlena *into)
{
	Assert(offset + length <= bf_stored_size(&stored->pointer));
	stored->slices++;
	table_relation_fetch_toast_slice(stored->toast, stored->pointer.va_valueid,
									 (int32) bf_stored_size(&stored->pointer),
									 (int32) offset, (int32) length, into);
}

void
bf_stored_read_head(BfStored *stored, BfFilter *filter)
{
	size_t size = bf_stored_size(&stored->pointer);
	size_t length = Min(size, TOAST_MAX_CHUNK_SIZE);
	struct varlena *head = palloc(VARHDRSZ + Max(length, BF_MAX_HEAD_BYTES));
	const uint8 *bytes = (uint8 *) head->vl_dat;

	read_slice(stored, 0, length, head);
	if (length < size && bf_stored_head_size(bytes) > length)
		read_slice(stored, 0, Min(size, bf_stored_head_size(bytes)), head);
	bf_value_read_head(filter, bytes, size);
	pfree(head);
}

void
bf_stored_read_all(BfStored *stored, struct varlena *into)
{
	read_slice(stored, 0, bf_stored_size(&stored->pointer), into);
}

const uint8_t *
bf_stored_fetch(void *source, size_t offset, size_t length)
{
	BfStored *stored = source;

	Assert(length <= BF_MAX_FETCH);
	read_slice(stored, offset, length, &stored->buffer.slice);
	return (uint8_t *) stored->buffer.bytes + VARHDRSZ;
}
