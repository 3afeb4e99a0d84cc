/*
 * page.c
 *		Writing the pages of an index, and logging them.
 */
#include "postgres.h"

#include "index/page.h"
#include "pg/compat.h"

#include "access/generic_xlog.h"
#include "access/xloginsert.h"
#include "miscadmin.h"

/* How a generic WAL record introduces each range of bytes that changed. */
typedef struct Fragment
{
	OffsetNumber offset;
	OffsetNumber length;
} Fragment;

void
bf_damaged_page(Relation index, BlockNumber page)
{
	ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
			errmsg("page %u of index \"%s\" is damaged", page,
				   RelationGetRelationName(index)),
			errhint("REINDEX the index."));
}

void
bf_set_page_header(char *image, size_t used)
{
	PageHeader header = (PageHeader) image;

	Assert(used >= SizeOfPageHeaderData && used <= BLCKSZ);
	memset(header, 0, SizeOfPageHeaderData);
	memset(image + used, 0, BLCKSZ - used); /* as replay leaves it */
	header->pd_lower = (LocationIndex) used;
	header->pd_upper = header->pd_special = BLCKSZ;
	PageSetPageSizeAndVersion(image, BLCKSZ, PG_PAGE_LAYOUT_VERSION);
}

void
bf_put_page(Relation index, ForkNumber fork, BlockNumber number, BlockNumber existing,
			const char *image)
{
	Buffer buffer = ReadBufferExtended(index, fork, number < existing ? number : P_NEW,
									   RBM_ZERO_AND_LOCK, NULL);

	/* The file is shorter than the metapage says. */
	if (BufferGetBlockNumber(buffer) != number)
		bf_damaged_page(index, BufferGetBlockNumber(buffer));
	START_CRIT_SECTION();
	memcpy(BufferGetPage(buffer), image, BLCKSZ);
	MarkBufferDirty(buffer);
	if (RelationNeedsWAL(index) || fork == INIT_FORKNUM)
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
}

static inline OffsetNumber
offset_of(const BfPageChange *change, Buffer buffer)
{
	ptrdiff_t offset = (char *) change->place - (char *) BufferGetPage(buffer);

	Assert(offset >= (ptrdiff_t) SizeOfPageHeaderData &&
		   offset + change->length <= BLCKSZ);
	return (OffsetNumber) offset;
}

static inline void
apply_changes(char *page, Buffer buffer, const BfPageChange *changes, int count)
{
	for (int i = 0; i < count; i++)
		memcpy(page + offset_of(&changes[i], buffer), changes[i].bytes,
			   changes[i].length);
}

/*
 * The record that GenericXLogFinish() would write.  That function copies and compares a
 * whole page, which would cost more than an insert into a btree.
 */
static void
log_changes(Buffer buffer, const BfPageChange *changes, int count)
{
	char delta[BF_MAX_PAGE_CHANGES * sizeof(Fragment) + BLCKSZ];
	char *end = delta;
	XLogRecPtr position;

	for (int i = 0; i < count; i++)
	{
		Fragment fragment = {offset_of(&changes[i], buffer),
							 (OffsetNumber) changes[i].length};

		memcpy(end, &fragment, sizeof(Fragment));
		memcpy(end + sizeof(Fragment), changes[i].bytes, changes[i].length);
		end += sizeof(Fragment) + changes[i].length;
	}
	XLogBeginInsert();
	XLogRegisterBuffer(0, buffer, REGBUF_STANDARD);
	XLogRegisterBufData(0, delta, (int) (end - delta));
	position = XLogInsert(RM_GENERIC_ID, 0);
	PageSetLSN(BufferGetPage(buffer), position);
}

void
bf_change_page(Relation index, Buffer buffer, const BfPageChange *changes, int count)
{
	bool logged = RelationNeedsWAL(index);

	Assert(count > 0 && count <= BF_MAX_PAGE_CHANGES);
	if (logged && !BF_KNOWN_GENERIC_WAL)
	{
		GenericXLogState *record = GenericXLogStart(index);

		apply_changes(GenericXLogRegisterBuffer(record, buffer, 0), buffer, changes,
					  count);
		GenericXLogFinish(record);
		return;
	}
	START_CRIT_SECTION();
	apply_changes(BufferGetPage(buffer), buffer, changes, count);
	MarkBufferDirty(buffer);
	if (logged)
		log_changes(buffer, changes, count);
	END_CRIT_SECTION();
}
