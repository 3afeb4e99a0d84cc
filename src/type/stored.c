/*
 * stored.c
 *		Reading parts of a filter that is out of line and not compressed.
 */
#include "postgres.h"

#include "core/format.h"
#include "type/stored.h"
#include "type/value.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/toast_internals.h"
#include "catalog/pg_am.h"
#include "utils/fmgroids.h"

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
	stored->valid_index = toast_open_indexes(stored->toast, AccessShareLock,
											 &stored->indexes, &stored->index_count);
	stored->slices = 0;
}

void
bf_stored_close(BfStored *stored)
{
	toast_close_indexes(stored->indexes, stored->index_count, AccessShareLock);
	table_close(stored->toast, AccessShareLock);
}

/*
 * The server's slice function opens the index each time, and searches on after the
 * chunk: a tenth of a statement that makes one probe.
 */
static void
read_within_chunk(BfStored *stored, size_t offset, size_t length, struct varlena *into)
{
	int32 number = (int32) (offset / TOAST_MAX_CHUNK_SIZE);
	size_t start = offset % TOAST_MAX_CHUNK_SIZE;
	const char *chunk = NULL;
	SnapshotData snapshot;
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple row;
	bool isnull;

	ScanKeyInit(&keys[0], 1, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(stored->pointer.va_valueid));
	ScanKeyInit(&keys[1], 2, BTEqualStrategyNumber, F_INT4EQ, Int32GetDatum(number));
	scan =
		systable_beginscan_ordered(stored->toast, stored->indexes[stored->valid_index],
								   BF_TOAST_SNAPSHOT(&snapshot), 2, keys);
	row = systable_getnext_ordered(scan, ForwardScanDirection);
	if (row != NULL)
		chunk = DatumGetPointer(
			heap_getattr(row, 3, RelationGetDescr(stored->toast), &isnull));
	if (chunk == NULL || VARATT_IS_EXTERNAL(chunk) || VARATT_IS_COMPRESSED(chunk) ||
		VARSIZE_ANY_EXHDR(chunk) < start + length)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("missing or damaged chunk number %d for toast value %u in %s",
					   number, stored->pointer.va_valueid,
					   RelationGetRelationName(stored->toast)));
	memcpy(VARDATA(into), VARDATA_ANY(chunk) + start, length);
	systable_endscan_ordered(scan);
}

static void
read_slice(BfStored *stored, size_t offset, size_t length, struct varlena *into)
{
	stored->slices++;
	if (offset % TOAST_MAX_CHUNK_SIZE + length <= TOAST_MAX_CHUNK_SIZE &&
		stored->toast->rd_rel->relam == HEAP_TABLE_AM_OID)
		read_within_chunk(stored, offset, length, into);
	else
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

	read_slice(stored, offset, length, &stored->buffer.slice);
	return (uint8_t *) stored->buffer.bytes + VARHDRSZ;
}
