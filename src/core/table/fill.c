/*
 * fill.c
 *		Adding keys to a row of a filter table, which may split it.
 *
 * Keys go to the tail until it is full, or until a new period has begun.  Then the row
 * is packed, which drops what has expired.  If that leaves no room, it is halved.
 */
#include "core/table/fill.h"

static bool fill_from(BfFill *fill, BfRow *row, BfPrints *prints);

/* Returns false if the next key needs room.  Sets *changed, but never clears it. */
static bool
append_keys(BfFill *fill, BfRow *row, bool *changed)
{
	for (; fill->next < fill->end && bf_row_covers(row, fill->next->point);
		 fill->next++)
	{
		unsigned age = bf_key_age(row, fill->next->point, fill->now);

		fill->poll();
		fill->is_new[fill->next->position] = age == BF_AGES;
		if (age == 0)
			continue;
		if (!bf_append_key(row, fill->next->point, fill->now))
			return false;
		*changed = true;
	}
	return true;
}

static bool
store_row(BfFill *fill, BfRow *row)
{
	bf_seal_row(row);
	return fill->store(fill->context, row);
}

/* The recursion ends at a row of one point, if not before, which always has room. */
static bool
split_and_fill(BfFill *fill, BfRow *row, BfPrints *prints)
{
	BfPrints upper;

	bf_split_prints(row->settings, prints, &upper);
	return fill_from(fill, row, prints) && fill_from(fill, row, &upper);
}

/* Stores the fingerprints with the keys that belong among them.  The row is scratch. */
static bool
fill_from(BfFill *fill, BfRow *row, BfPrints *prints)
{
	bool changed;

	while (bf_pack_row(row, row->settings, prints))
	{
		if (append_keys(fill, row, &changed))
			return store_row(fill, row);
		bf_unpack_row(row, fill->now, prints);
	}
	return split_and_fill(fill, row, prints);
}

void
bf_fill_row(BfFill *fill, BfRow *row)
{
	const BfTableKey *first = fill->next;
	bool changed = false;
	bool is_stored;

	BF_ASSERT(first < fill->end && bf_row_covers(row, first->point));
	if (append_keys(fill, row, &changed))
		is_stored = !changed || store_row(fill, row);
	else
	{
		BfPrints prints;

		bf_unpack_row(row, fill->now, &prints);
		is_stored = fill_from(fill, row, &prints);
	}
	if (!is_stored)
		fill->next = first;
}
