/*
 * clock.h
 *		The time by which the keys of filter tables expire.
 */
#ifndef BF_TABLE_CLOCK_H
#define BF_TABLE_CLOCK_H

#include "core/table/settings.h"

extern void bf_install_table_clock(void);

/* The table's present period, or 0 if its keys never expire. */
extern uint64 bf_current_period(const BfTableSettings *settings);

#endif
