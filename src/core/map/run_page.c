/*
 * run_page.c
 *		One page of a run of sorted pairs.
 */
#include "core/map/run_page.h"

#include "core/hash.h"

/* Where the fields of the head are.  Its checksum covers the rest, and the table. */
enum
{
	HEAD_CHECK = 0,
	HEAD_FIRST_PAGE = 4,
	HEAD_LAST_PAGE = 8,
	HEAD_SEGMENTS = 12,
	HEAD_BYTES = 14
};

/* And those of a row of the table.  A segment's end counts from the table's end. */
enum
{
	ROW_PAIR = 0,
	ROW_CHECK = 8,
	ROW_END = 12,
	ROW_BYTES = 14
};

/* A segment of one pair takes no more than this. */
#define SMALLEST_SEGMENT 2

BF_INLINE uint32_t
checksum(const uint8_t *bytes, size_t size, uint64_t seed)
{
	return (uint32_t) bf_hash_next(seed, bf_hash_bytes(bytes, size));
}

BF_INLINE size_t
table_end(size_t segments)
{
	return HEAD_BYTES + segments * ROW_BYTES;
}

static uint32_t
head_checksum(const uint8_t *bytes, size_t segments, uint64_t seed)
{
	return checksum(bytes + HEAD_FIRST_PAGE, table_end(segments) - HEAD_FIRST_PAGE,
					seed);
}

BfPair
bf_next_to_pack(BfRunPacker *packer)
{
	BfPairStream *stream = packer->stream;

	while (packer->waiting < BF_SEGMENT_PAIRS && bf_stream_has_pair(stream))
	{
		size_t count = BF_MIN(BF_SEGMENT_PAIRS - packer->waiting,
							  (size_t) (stream->end - stream->next));

		memcpy(packer->pairs + packer->waiting, stream->next, count * sizeof(BfPair));
		stream->next += count;
		packer->waiting += count;
	}
	return packer->waiting > 0 ? packer->pairs[0] : BF_NO_PAIR;
}

/* Encodes the next segment, cut short if it must be, and returns its size. */
static size_t
pack_segment(BfRunPacker *packer, size_t room, uint8_t *code)
{
	size_t count = bf_segment_length(packer->pairs, packer->waiting);
	size_t size;

	while ((size = bf_encode_segment(packer->pairs, count, packer->range, code)) > room)
		count = BF_MAX(count * room / size, 1);
	packer->packed += count;
	packer->waiting -= count;
	memmove(packer->pairs, packer->pairs + count, packer->waiting * sizeof(BfPair));
	return size;
}

size_t
bf_pack_run_page(BfRunPacker *packer, uint8_t *bytes, size_t size, uint64_t seed)
{
	uint8_t code[BF_MAX_RUN_PAGE_BYTES + BF_SEGMENT_BYTES];
	size_t room = size - HEAD_BYTES - BF_BIT_SLACK;
	size_t segments = 0;
	size_t used = 0;

	BF_ASSERT(size >= BF_MIN_RUN_PAGE_BYTES && size <= BF_MAX_RUN_PAGE_BYTES);
	while (room >= ROW_BYTES + SMALLEST_SEGMENT &&
		   bf_next_to_pack(packer) != BF_NO_PAIR)
	{
		uint8_t *row = bytes + table_end(segments++);
		size_t length;

		bf_store(row + ROW_PAIR, 8, packer->pairs[0]);
		length = pack_segment(packer, room - ROW_BYTES, code + used);
		bf_store(row + ROW_CHECK, 4, checksum(code + used, length, seed));
		used += length;
		bf_store(row + ROW_END, 2, used);
		room -= ROW_BYTES + length;
	}
	BF_ASSERT(segments > 0);
	bf_store(bytes + HEAD_FIRST_PAGE, 4, packer->range.first);
	bf_store(bytes + HEAD_LAST_PAGE, 4, packer->range.last);
	bf_store(bytes + HEAD_SEGMENTS, 2, segments);
	bf_store(bytes + HEAD_CHECK, 4, head_checksum(bytes, segments, seed));
	memcpy(bytes + table_end(segments), code, used);
	return table_end(segments) + used;
}

bool
bf_open_run_page(BfRunPage *page, const uint8_t *bytes, size_t size, uint64_t seed)
{
	BF_ASSERT(size >= BF_MIN_RUN_PAGE_BYTES);
	*page = (BfRunPage){.bytes = bytes,
						.size = size,
						.seed = seed,
						.range = {(uint32_t) bf_load(bytes + HEAD_FIRST_PAGE, 4),
								  (uint32_t) bf_load(bytes + HEAD_LAST_PAGE, 4)},
						.segments = (size_t) bf_load(bytes + HEAD_SEGMENTS, 2)};
	return page->segments > 0 && table_end(page->segments) <= size &&
		   page->range.first <= page->range.last &&
		   bf_load(bytes + HEAD_CHECK, 4) == head_checksum(bytes, page->segments, seed);
}

BfPair
bf_segment_start(const BfRunPage *page, size_t segment)
{
	BF_ASSERT(segment < page->segments);
	return bf_load(page->bytes + table_end(segment) + ROW_PAIR, 8);
}

size_t
bf_find_segment(const BfRunPage *page, BfPair pair)
{
	size_t found = 0;

	for (size_t count = page->segments; count > 1; count -= count / 2)
		found += bf_segment_start(page, found + count / 2) <= pair ? count / 2 : 0;
	return found;
}

size_t
bf_read_segment(const BfRunPage *page, size_t segment, uint32_t last_hash,
				BfPair pairs[BF_SEGMENT_PAIRS])
{
	const uint8_t *row = page->bytes + table_end(segment);
	size_t base = table_end(page->segments);
	size_t start = base + (segment > 0 ? bf_load(row - ROW_BYTES + ROW_END, 2) : 0);
	size_t end = base + bf_load(row + ROW_END, 2);

	if (start >= end || end + BF_BIT_SLACK > page->size ||
		bf_load(row + ROW_CHECK, 4) !=
			checksum(page->bytes + start, end - start, page->seed))
		return 0;
	return bf_decode_segment(page->bytes + start, end - start,
							 bf_segment_start(page, segment), page->range, last_hash,
							 pairs);
}
