/*
 * row.c
 *		The hash of a row, whose fields are each read as the filter recorded them.
 */
#include "postgres.h"

#include "key/private.h"

#include "catalog/pg_type.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

typedef struct RowReader
{
	BfKeyReader base;
	const uint8 *codes;
	BfKeyUse use;

	/* A row carries its own type, so the rest is set up when one arrives. */
	MemoryContext context;
	Oid type;
	int32 typmod;
	TypeCacheEntry *composite; /* NULL for an anonymous row, which cannot be altered */
	uint64 composite_version;
	TupleDesc row_type;
	BfKeyReader **fields; /* NULL for a dropped column */
	Datum *values;
	bool *nulls;
} RowReader;

int
bf_count_fields(TupleDesc row_type)
{
	int count = 0;

	for (int i = 0; i < row_type->natts; i++)
		count += !TupleDescAttr(row_type, i)->attisdropped;
	return count;
}

static void
bind_fields(RowReader *reader, Oid type, int32 typmod)
{
	int described = 0;
	MemoryContext caller;
	TupleDesc row_type;

	/* If an error comes, the next row must not find the reader half set up. */
	reader->type = InvalidOid;
	MemoryContextReset(reader->context);
	caller = MemoryContextSwitchTo(reader->context);

	/*
	 * This copy keeps the defaults of columns that were added after a row was stored.
	 */
	row_type = lookup_rowtype_tupdesc_copy(type, typmod);
	reader->composite =
		type == RECORDOID ? NULL : lookup_type_cache(type, TYPECACHE_TUPDESC);
	reader->composite_version =
		reader->composite ? reader->composite->tupDesc_identifier : 0;
	if (bf_count_fields(row_type) != bf_described_fields(reader->codes))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg_plural(
					"cannot use a row of %d field with a bloom filter of %s keys",
					"cannot use a row of %d fields with a bloom filter of %s keys",
					bf_count_fields(row_type), bf_count_fields(row_type),
					bf_key_type_name(reader->codes)),
				errhint("Give the key the same fields, in the same order."));

	reader->row_type = row_type;
	reader->fields = palloc0(row_type->natts * sizeof(BfKeyReader *));
	reader->values = palloc(row_type->natts * sizeof(Datum));
	reader->nulls = palloc(row_type->natts * sizeof(bool));
	for (int i = 0; i < row_type->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(row_type, i);

		if (field->attisdropped)
			continue;
		reader->fields[i] =
			bf_key_reader(bf_field_codes(reader->codes, described++), field->atttypid,
						  field->attcollation, reader->use);
	}
	reader->type = type;
	reader->typmod = typmod;
	MemoryContextSwitchTo(caller);
}

static uint64
hash_row(BfKeyReader *base, Datum key)
{
	RowReader *reader = (RowReader *) base;
	HeapTupleData tuple = bf_row_tuple(DatumGetHeapTupleHeader(key));
	Oid type = HeapTupleHeaderGetTypeId(tuple.t_data);
	int32 typmod = HeapTupleHeaderGetTypMod(tuple.t_data);
	uint64 hash = bf_described_fields(reader->codes);

	if (unlikely(type != reader->type || typmod != reader->typmod ||
				 (reader->composite != NULL &&
				  reader->composite->tupDesc_identifier != reader->composite_version)))
		bind_fields(reader, type, typmod);

	heap_deform_tuple(&tuple, reader->row_type, reader->values, reader->nulls);
	for (int i = 0; i < reader->row_type->natts; i++)
		if (reader->fields[i] != NULL)
			hash = bf_hash_field(hash, reader->fields[i], reader->values[i],
								 reader->nulls[i]);
	return hash;
}

BfKeyReader *
bf_row_reader(const uint8 *codes, BfKeyUse use)
{
	RowReader *reader = palloc0(sizeof(RowReader));

	Assert(codes[0] == BF_KEY_ROW);
	reader->base.hash = hash_row;
	reader->codes = codes;
	reader->use = use;
	reader->context = AllocSetContextCreate(
		CurrentMemoryContext, "bloom filter row key", ALLOCSET_SMALL_SIZES);
	return &reader->base;
}
