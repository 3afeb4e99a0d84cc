/*
 * buffer_hint.h
 *		Remembering which shared buffer held a page.
 *
 * Looking a page up costs more cache misses than probing it, and they come one
 * after the other.  With a guess at the buffer they can all be fetched ahead.
 */
#ifndef BF_BUFFER_HINT_H
#define BF_BUFFER_HINT_H

#include "storage/bufmgr.h"
#include "utils/rel.h"

/* Where the page may be, to prefetch from, or NULL.  Never read through it. */
extern const char *bf_guess_page(Relation index, BlockNumber page);

/* As ReadBuffer().  The server checks the guess, so a wrong one only costs time. */
extern Buffer bf_pin_page(Relation index, BlockNumber page);

#endif
