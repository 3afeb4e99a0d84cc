/*
 * table_model.h
 *		A filter table in memory, with its rows stored as bytes in the order of their
 *		ids.
 */
#ifndef BF_TABLE_MODEL_H
#define BF_TABLE_MODEL_H

#include "check.h"

#include "core/table/fill.h"

#include <stdlib.h>

typedef struct StoredRow
{
	uint64_t id;
	uint8_t *bytes;
} StoredRow;

typedef struct Model
{
	BfTableSettings settings;
	StoredRow *rows;
	size_t count;
	size_t writes;
	bool fails_next_store;
} Model;

static inline Model
create_model(double error_rate, uint64_t capacity, bool expires)
{
	Model model = {.settings = {.error_rate = error_rate,
								.capacity = capacity,
								.period = expires ? 1000000 : 0,
								.key_type = {1, {BF_KEY_NUMBER}}}};

	if (!bf_plan_table(&model.settings))
		abort();
	return model;
}

static inline void
drop_model(Model *model)
{
	for (size_t i = 0; i < model->count; i++)
		free(model->rows[i].bytes);
	free(model->rows);
}

static inline size_t
rows_up_to(const Model *model, uint64_t point)
{
	size_t low = 0;

	for (size_t high = model->count; low < high;)
		if (model->rows[(low + high) / 2].id <= point)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	return low;
}

static inline void
load_row(const Model *model, size_t index, BfRow *row)
{
	if (!bf_read_row(row, &model->settings, model->rows[index].id,
					 model->rows[index].bytes, model->settings.row_bytes))
		abort();
}

static inline void
find_row(const Model *model, uint64_t point, uint64_t now, BfRow *row)
{
	size_t after = rows_up_to(model, point);

	if (after > 0)
		load_row(model, after - 1, row);
	if (after == 0 || !bf_row_covers(row, point))
		bf_empty_row(row, &model->settings, point, now);
}

static inline bool
store_row(void *context, const BfRow *row)
{
	Model *model = context;
	size_t at = rows_up_to(model, row->id);

	if (model->fails_next_store)
		return model->fails_next_store = false;
	if (at == 0 || model->rows[at - 1].id != row->id)
	{
		StoredRow *rows = model->rows;

		if ((model->count & (model->count - 1)) == 0)
			rows = realloc(rows, (model->count * 2 + 1) * sizeof(StoredRow));
		memmove(rows + at + 1, rows + at, (model->count++ - at) * sizeof(StoredRow));
		rows[at++] = (StoredRow){row->id, malloc(model->settings.row_bytes)};
		model->rows = rows;
	}
	memcpy(model->rows[at - 1].bytes, row->bytes, model->settings.row_bytes);
	model->writes++;
	return true;
}

/* The keys are in the order of their points. */
static inline void
add_sorted(Model *model, const BfTableKey *keys, size_t count, uint64_t now,
		   bool *is_new)
{
	BfFill fill = {keys, keys + count, is_new, now, store_row, test_host.poll, model};
	BfRow row;

	while (fill.next < fill.end)
	{
		find_row(model, fill.next->point, now, &row);
		bf_fill_row(&fill, &row);
	}
}

static inline uint64_t
point_of(const Model *model, uint64_t key)
{
	return bf_table_point(&model->settings, bf_mix(key));
}

static inline bool
add_point(Model *model, uint64_t point, uint64_t now)
{
	bool is_new = false;

	add_sorted(model, &(BfTableKey){point, 0}, 1, now, &is_new);
	return is_new;
}

static inline bool
has_point(const Model *model, uint64_t point, uint64_t now)
{
	BfRow row;

	find_row(model, point, now, &row);
	return bf_key_age(&row, point, now) < BF_AGES;
}

#endif
