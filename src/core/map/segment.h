/*
 * segment.h
 *		The code for a short stretch of sorted pairs.
 *
 * A segment is decoded from its start, so its length limits the work of one look-up.
 * Its first pair is not in the code: the page's table has that.  The bits are
 *
 *		the number of pairs less one, and the Rice width of the gaps between hashes
 *		for each hash:
 *			the gap from the hash before, and its first heap page (not for the first)
 *			its number of pages
 *			if that is over one, a Rice width and the gaps between the pages
 *
 * A unique key takes about 29 bits.  Each further page of a key takes 2 bits more than
 * the logarithm of the mean distance between its pages, and 1 bit if they are adjacent.
 */
#ifndef BF_SEGMENT_H
#define BF_SEGMENT_H

#include "core/map/bit_codes.h"
#include "core/map/pairs.h"

#define BF_SEGMENT_PAIRS 256
#define BF_SEGMENT_HASHES 64

/* No pair takes more than 80 bits, on average over a segment. */
#define BF_SEGMENT_BYTES (BF_SEGMENT_PAIRS * 10 + BF_BIT_SLACK)

/* How many of these pairs one segment takes. */
extern size_t bf_segment_length(const BfPair *pairs, size_t count);

/* Encodes pairs whose pages are within the range.  Returns the size in bytes. */
extern size_t bf_encode_segment(const BfPair *pairs, size_t count, BfPageRange range,
								uint8_t bytes[BF_SEGMENT_BYTES]);

/*
 * Decodes the first pair, and the others up to those of last_hash.  Returns how many,
 * or 0 if the bytes are not a segment.  BF_BIT_SLACK more bytes must be readable.
 */
extern size_t bf_decode_segment(const uint8_t *bytes, size_t size, BfPair first,
								BfPageRange range, uint32_t last_hash,
								BfPair pairs[BF_SEGMENT_PAIRS]);

#endif
