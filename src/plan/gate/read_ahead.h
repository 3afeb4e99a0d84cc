/*
 * read_ahead.h
 *		Which relations a Bloom Keys node may read before their join asks for the rows.
 */
#ifndef BF_GATE_READ_AHEAD_H
#define BF_GATE_READ_AHEAD_H

#include "nodes/pathnodes.h"

extern bool bf_can_read_ahead(PlannerInfo *root, const RelOptInfo *relation);

#endif
