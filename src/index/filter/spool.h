/*
 * spool.h
 *		The hashes of a build, kept until the size of the layer is known.
 *
 * The bits of a hash that choose its block are scaled to the layer's size, so hashes
 * come in the same order of blocks in a layer of any size.  The spool divides them into
 * parts by that order.  Filling a range of blocks then reads only the parts that
 * overlap it.
 */
#ifndef BF_SPOOL_H
#define BF_SPOOL_H

#include "core/kind.h"

typedef struct BfBuildSpool BfBuildSpool;

/* Holds about this many bytes in the current memory context, and the rest in files. */
extern BfBuildSpool *bf_build_spool_create(Size memory);
extern void bf_build_spool_close(BfBuildSpool *spool);

/* Each hash stands for one block: give a key's remixed hashes too. */
extern void bf_build_spool_add(BfBuildSpool *spool, const uint64_t *hashes,
							   size_t count);

/* Sets the bits in a range of the layer's blocks, of which the first is at `blocks`. */
extern void bf_build_spool_fill(BfBuildSpool *spool, const BfLayer *layer, uint32 first,
								uint32 count, uint8 *blocks);

#endif
