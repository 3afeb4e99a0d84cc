/*
 * run_page.h
 *		One page of a run of sorted pairs.
 *
 * A page is a head, a table with each segment's first pair, and the segments.  A
 * look-up searches the table and decodes one segment.  The table and each segment have
 * a checksum of their own, so a look-up checks all that it reads, and no more.  The
 * seed of the checksums says which page it is, so a page in the wrong place fails too.
 *
 * The caller's own page header comes before all this.
 */
#ifndef BF_RUN_PAGE_H
#define BF_RUN_PAGE_H

#include "core/map/segment.h"

#define BF_MIN_RUN_PAGE_BYTES 64
#define BF_MAX_RUN_PAGE_BYTES 32768

/* Cuts a stream into pages.  Set the first two fields, and the rest to zeros. */
typedef struct BfRunPacker
{
	BfPairStream *stream;
	BfPageRange range; /* of the stream's heap pages */
	uint64_t packed;   /* pairs so far */
	size_t waiting;    /* taken from the stream, and not yet in a page */
	BfPair pairs[BF_SEGMENT_PAIRS];
} BfRunPacker;

/* The pair that will be first in the next page, or BF_NO_PAIR at the end. */
extern BfPair bf_next_to_pack(BfRunPacker *packer);

/* Fills a page with at least one pair.  Returns how many of its bytes are in use. */
extern size_t bf_pack_run_page(BfRunPacker *packer, uint8_t *bytes, size_t size,
							   uint64_t seed);

/* A page that is open for reading.  Its bytes must stay as they are meanwhile. */
typedef struct BfRunPage
{
	const uint8_t *bytes;
	size_t size;
	uint64_t seed;
	BfPageRange range;
	size_t segments;
} BfRunPage;

/* Returns false if the head or the table is damaged. */
extern bool bf_open_run_page(BfRunPage *page, const uint8_t *bytes, size_t size,
							 uint64_t seed);

extern BfPair bf_segment_start(const BfRunPage *page, size_t segment);

/* The last segment that starts at or before the pair, or else the first. */
extern size_t bf_find_segment(const BfRunPage *page, BfPair pair);

/* As bf_decode_segment().  Returns 0 if the segment is damaged. */
extern size_t bf_read_segment(const BfRunPage *page, size_t segment, uint32_t last_hash,
							  BfPair pairs[BF_SEGMENT_PAIRS]);

#endif
