/*
 * value.c
 *		Between a bloom datum and a filter.
 */
#include "postgres.h"

#include "core/format.h"
#include "pg/memory.h"
#include "type/stored.h"
#include "type/value.h"

#include "funcapi.h"

void
bf_value_read_head(BfFilter *filter, const uint8 *head, size_t image_size)
{
	const char *problem = bf_read_head(filter, head, image_size);

	if (problem != NULL)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("stored bloom filter cannot be read"), errdetail("%s", problem));
}

struct varlena *
bf_value_alloc(size_t size)
{
	struct varlena *value = bf_alloc_large(CurrentMemoryContext, VARHDRSZ + size);

	SET_VARSIZE(value, VARHDRSZ + size);
	return value;
}

static struct varlena *
detoast(Datum datum)
{
	struct varatt_external pointer;
	struct varlena *value;
	BfStored stored;

	if (!bf_is_stored(datum, &pointer))
		return PG_DETOAST_DATUM_PACKED(datum);
	value = bf_value_alloc(bf_stored_size(&pointer));
	bf_stored_open(&stored, &pointer);
	bf_stored_read_all(&stored, value);
	bf_stored_close(&stored);
	return value;
}

static struct varlena *
attach(BfFilter *filter, struct varlena *value)
{
	bf_value_read_head(filter, (uint8 *) VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
	bf_attach(filter, (uint8 *) VARDATA_ANY(value));
	return value;
}

struct varlena *
bf_value_open(BfFilter *filter, Datum datum)
{
	return attach(filter, detoast(datum));
}

struct varlena *
bf_value_open_copy(BfFilter *filter, Datum datum)
{
	struct varlena *value = detoast(datum);

	if (PointerGetDatum(value) == datum)
	{
		struct varlena *copy = bf_value_alloc(VARSIZE_ANY_EXHDR(value));

		memcpy(VARDATA(copy), VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
		value = copy;
	}
	return attach(filter, value);
}

Datum
bf_value_make(const BfFilter *filter)
{
	struct varlena *value = bf_value_alloc(bf_image_size(filter));

	bf_write_image(filter, (uint8 *) VARDATA(value));
	return PointerGetDatum(value);
}

Datum
bf_value_finish(const BfFilter *filter, struct varlena *copy)
{
	uint8 *image = (uint8 *) VARDATA_ANY(copy);
	size_t offset = bf_head_size(filter);
	bool in_place = bf_image_size(filter) == VARSIZE_ANY_EXHDR(copy);
	Datum result;

	for (int i = 0; i < filter->layer_count && in_place; i++)
	{
		in_place = filter->layers[i].data == image + offset;
		offset += bf_layer_bytes(&filter->layers[i]);
	}
	if (in_place)
	{
		bf_write_head(filter, image);
		return PointerGetDatum(copy);
	}
	result = bf_value_make(filter);
	pfree(copy);
	return result;
}

Datum
bf_result_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls)
{
	TupleDesc row_type;

	if (get_call_result_type(fcinfo, NULL, &row_type) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(row_type), values, nulls));
}
