/*
 * segment.c
 *		The code for a short stretch of sorted pairs.
 */
#include "core/map/segment.h"

#define COUNT_BITS 8
#define WIDTH_BITS 5

_Static_assert(BF_SEGMENT_PAIRS <= 1 << COUNT_BITS, "a segment's count must fit");

BF_INLINE bool
starts_hash(const BfPair *pairs, size_t index)
{
	return bf_pair_hash(pairs[index]) != bf_pair_hash(pairs[index - 1]);
}

BF_INLINE BfChoiceCode
page_code(BfPageRange range)
{
	return bf_choice_code((uint64_t) range.last - range.first + 1);
}

size_t
bf_segment_length(const BfPair *pairs, size_t count)
{
	size_t hashes = 1;

	count = BF_MIN(count, BF_SEGMENT_PAIRS);
	for (size_t i = 1; i < count; i++)
		if ((hashes += starts_hash(pairs, i)) > BF_SEGMENT_HASHES)
			return i;
	return count;
}

/* For this many gaps that cover this distance.  Each is coded less one. */
BF_INLINE unsigned
rice_width(uint32_t distance, size_t gaps)
{
	return gaps == 0 ? 0
					 : bf_floor_log2((distance - (uint32_t) gaps) / (uint32_t) gaps);
}

BF_INLINE void
put_later_pages(BfBitWriter *writer, const BfPair *pairs, size_t count)
{
	unsigned width = rice_width((uint32_t) (pairs[count - 1] - pairs[0]), count - 1);

	bf_put_bits(writer, width, WIDTH_BITS);
	for (size_t i = 1; i < count; i++)
		bf_put_rice(writer, (uint32_t) (pairs[i] - pairs[i - 1] - 1), width);
}

size_t
bf_encode_segment(const BfPair *pairs, size_t count, BfPageRange range,
				  uint8_t bytes[BF_SEGMENT_BYTES])
{
	BfBitWriter writer = {.at = bytes};
	BfChoiceCode pages = page_code(range);
	size_t gaps = 0;
	unsigned width;

	BF_ASSERT(count > 0 && count <= BF_SEGMENT_PAIRS);
	for (size_t i = 1; i < count; i++)
	{
		BF_ASSERT(pairs[i] > pairs[i - 1]);
		BF_ASSERT(bf_pair_page(pairs[i]) >= range.first &&
				  bf_pair_page(pairs[i]) <= range.last);
		gaps += starts_hash(pairs, i);
	}
	width = rice_width(bf_pair_hash(pairs[count - 1]) - bf_pair_hash(pairs[0]), gaps);
	bf_put_bits(&writer, count - 1, COUNT_BITS);
	bf_put_bits(&writer, width, WIDTH_BITS);

	for (size_t start = 0, end = 1; start < count; start = end++)
	{
		while (end < count && !starts_hash(pairs, end))
			end++;
		if (start > 0)
		{
			bf_put_rice(&writer,
						bf_pair_hash(pairs[start]) - bf_pair_hash(pairs[start - 1]) - 1,
						width);
			bf_put_choice(&writer, bf_pair_page(pairs[start]) - range.first, pages);
		}
		if (end - start == 1)
			bf_put_gamma(&writer, 1);
		else
		{
			bf_put_gamma(&writer, (uint32_t) (end - start));
			put_later_pages(&writer, pairs + start, end - start);
		}
	}
	BF_ASSERT(writer.at + BF_BIT_SLACK < bytes + BF_SEGMENT_BYTES);
	return (size_t) (writer.at - bytes) + (writer.count > 0);
}

size_t
bf_decode_segment(const uint8_t *bytes, size_t size, BfPair first, BfPageRange range,
				  uint32_t last_hash, BfPair pairs[BF_SEGMENT_PAIRS])
{
	BfBitReader reader = {.bytes = bytes, .size = size * 8};
	BfChoiceCode pages = page_code(range);
	BfPair *out = pairs;
	BfPair *end = pairs + bf_get_bits(&reader, COUNT_BITS) + 1;
	unsigned width = (unsigned) bf_get_bits(&reader, WIDTH_BITS);
	uint64_t hash = bf_pair_hash(first);
	uint64_t page = bf_pair_page(first);

	for (;;)
	{
		*out++ = hash << 32 | page;
		if (bf_peek_bits(&reader) & 1)
			reader.position++; /* the gamma code of 1 */
		else
		{
			uint64_t more = bf_get_gamma(&reader) - 1;
			unsigned page_width = (unsigned) bf_get_bits(&reader, WIDTH_BITS);

			if (more > (uint64_t) (end - out))
				return 0;
			for (; more > 0; more--)
			{
				page += bf_get_rice(&reader, page_width) + 1;
				*out++ = hash << 32 | page;
			}
			if (page > range.last)
				return 0;
		}
		if (out == end)
			break;
		hash += bf_get_rice(&reader, width) + 1;
		if (hash > last_hash)
			break;
		page = range.first + bf_get_choice(&reader, pages);
	}
	return hash > UINT32_MAX || bf_is_overrun(&reader) ? 0 : (size_t) (out - pairs);
}
