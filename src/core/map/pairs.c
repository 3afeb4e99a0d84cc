/*
 * pairs.c
 *		Sorting and merging the entries of a map.
 */
#include "core/map/pairs.h"

/* The sort takes each half of a pair as three digits. */
#define DIGIT_BITS 11
#define DIGIT_VALUES (1 << DIGIT_BITS)
#define HALF_DIGITS 3

/* Fewer pairs than this are not worth the counting. */
#define FEW_PAIRS 48

#define MERGE_WINDOW 512

static void
insertion_sort(BfPair *pairs, size_t count)
{
	for (size_t i = 1; i < count; i++)
	{
		BfPair pair = pairs[i];
		size_t place = i;

		for (; place > 0 && pairs[place - 1] > pair; place--)
			pairs[place] = pairs[place - 1];
		pairs[place] = pair;
	}
}

BF_INLINE size_t
digit_of(BfPair pair, int half_shift, int digit)
{
	return (uint32_t) (pair >> half_shift) >> (digit * DIGIT_BITS) & (DIGIT_VALUES - 1);
}

/* A stable sort by one half of the pairs.  It swaps the two arrays as it goes. */
static void
sort_by_half(BfPair **pairs, BfPair **spare, size_t count, int shift,
			 const BfHost *host)
{
	uint32_t places[HALF_DIGITS][DIGIT_VALUES] = {{0}};

	for (size_t i = 0; i < count; i++)
		for (int digit = 0; digit < HALF_DIGITS; digit++)
			places[digit][digit_of((*pairs)[i], shift, digit)]++;

	for (int digit = 0; digit < HALF_DIGITS; digit++)
	{
		uint32_t *place = places[digit];
		BfPair *from = *pairs;
		BfPair *to = *spare;
		uint32_t total = 0;

		host->poll();
		if (place[digit_of(from[0], shift, digit)] == count)
			continue;
		for (size_t value = 0; value < DIGIT_VALUES; value++)
		{
			total += place[value];
			place[value] = total - place[value];
		}
		for (size_t i = 0; i < count; i++)
			to[place[digit_of(from[i], shift, digit)]++] = from[i];
		*pairs = to;
		*spare = from;
	}
}

/* As they do from a scan of the table, or while rows are appended to it. */
static bool
pages_come_in_order(const BfPair *pairs, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (bf_pair_page(pairs[i]) < bf_pair_page(pairs[i - 1]))
			return false;
	return true;
}

size_t
bf_sort_pairs(BfPair *pairs, size_t count, BfPair *spare, const BfHost *host)
{
	BfPair *sorted = pairs;
	BfPair previous = BF_NO_PAIR;
	size_t kept = 0;

	BF_ASSERT(count <= UINT32_MAX);
	if (count < FEW_PAIRS)
		insertion_sort(pairs, count);
	else
	{
		if (!pages_come_in_order(pairs, count))
			sort_by_half(&sorted, &spare, count, 0, host);
		sort_by_half(&sorted, &spare, count, 32, host);
	}
	for (size_t i = 0; i < count; i++)
	{
		BfPair pair = sorted[i];

		pairs[kept] = pair;
		kept += pair != previous;
		previous = pair;
	}
	return kept;
}

/* Many streams are merged by a tree of these, since two merge without a branch. */
typedef struct Merge
{
	BfPairStream stream;
	BfPairStream *left;
	BfPairStream *right;
	BfPair window[MERGE_WINDOW];
} Merge;

static bool
pass_on(BfPairStream *stream, BfPairStream *only)
{
	if (!bf_stream_has_pair(only))
		return false;
	stream->next = only->next;
	stream->end = only->end;
	only->next = only->end;
	return true;
}

static bool
refill_merge(BfPairStream *stream)
{
	Merge *merge = (Merge *) stream;
	BfPair *out = merge->window;
	BfPair *out_end = out + MERGE_WINDOW;

	while (out < out_end && bf_stream_has_pair(merge->left) &&
		   bf_stream_has_pair(merge->right))
	{
		const BfPair *left = merge->left->next;
		const BfPair *left_end = merge->left->end;
		const BfPair *right = merge->right->next;
		const BfPair *right_end = merge->right->end;

		do
		{
			BfPair a = *left;
			BfPair b = *right;

			*out++ = BF_MIN(a, b);
			left += a <= b;
			right += b <= a;
		} while (out < out_end && left < left_end && right < right_end);
		merge->left->next = left;
		merge->right->next = right;
	}
	if (out == merge->window)
		return pass_on(stream, merge->left) || pass_on(stream, merge->right);
	stream->next = merge->window;
	stream->end = out;
	return true;
}

BfPairStream *
bf_merge_streams(BfPairStream **streams, size_t count, const BfHost *host)
{
	Merge *merge;

	BF_ASSERT(count > 0);
	if (count == 1)
		return streams[0];
	merge = host->alloc(host->context, sizeof(Merge));
	merge->stream.refill = refill_merge;
	merge->left = bf_merge_streams(streams, count / 2, host);
	merge->right = bf_merge_streams(streams + count / 2, count - count / 2, host);
	return &merge->stream;
}
