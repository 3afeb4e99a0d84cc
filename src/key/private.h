/*
 * private.h
 *		What the files that read keys share.
 */
#ifndef BF_KEY_PRIVATE_H
#define BF_KEY_PRIVATE_H

#include "key/key.h"

#include "access/htup_details.h"
#include "access/tupdesc.h"
#include "catalog/pg_type.h"

typedef struct BfText
{
	const char *data;
	size_t length;
} BfText;

/* Calls the server only for a value that is compressed or out of line. */
static inline BfText
bf_varlena_text(Datum datum)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);

	if (unlikely(VARATT_IS_COMPRESSED(value) || VARATT_IS_EXTERNAL(value)))
		value = pg_detoast_datum_packed(value);
	return (BfText){VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

static inline bool
bf_is_cstring_type(Oid type)
{
	return type == NAMEOID || type == UNKNOWNOID;
}

/* The text of a value of the text family. */
static inline BfText
bf_datum_text(Datum datum, bool is_cstring)
{
	if (is_cstring)
		return (BfText){DatumGetCString(datum), strlen(DatumGetCString(datum))};
	return bf_varlena_text(datum);
}

/* describe.c: the code of a type that is not a domain, or 0. */
extern int bf_key_code(Oid type);
extern void bf_require_deterministic(Oid collation);
extern void bf_key_error(const uint8 *codes, Oid type) pg_attribute_cold;

/* scalar.c: the function for a type with no state, or NULL if they do not match. */
extern BfHashFunction bf_scalar_hash(BfKeyCode code, Oid type);

extern uint64 bf_hash_int8(BfKeyReader *reader, Datum key);

/* numeric.c */
extern uint64 bf_hash_numeric(BfKeyReader *reader, Datum key);
extern bool bf_numeric_as_bigint(Datum key, int64 *result);
extern bool bf_numeric_as_unsigned(Datum key, uint64 *result);

/* text.c */
extern BfKeyReader *bf_text_reader(BfKeyCode code, Oid type);
extern uint64 bf_case_folding(void);

/* For a text reader: the key as UTF-8, and whether that is just its varlena's bytes. */
extern BfText bf_key_utf8(BfKeyReader *base, Datum key);
extern bool bf_reads_plain_utf8(const BfKeyReader *reader);
extern bool bf_is_ascii(BfText string);

/* parse.c: text, read as the described type. */
extern BfKeyReader *bf_parsing_reader(const uint8 *codes, bool is_cstring);
extern Datum bf_parse_key(const uint8 *codes, Datum string, Oid *type);

/* datetime.c: raises an error if a setting or the clock affects the meaning. */
extern void bf_require_unambiguous_time(BfKeyCode code, const char *string);

/* encoded.c: `native` is the reader that a filter of our own would have. */
extern BfKeyReader *bf_encoded_reader(const uint8 *codes, Oid type,
									  BfKeyReader *native);
extern char *bf_encoded_type_name(const uint8 *codes);

/* The first code of a description or, if it is encoded, that of our own type like it.
 */
extern BfKeyCode bf_described_code(const uint8 *codes);

/* row.c */
extern BfKeyReader *bf_row_reader(const uint8 *codes, BfKeyUse use);
extern int bf_live_fields(TupleDesc row_type);

static inline HeapTupleData
bf_row_tuple(HeapTupleHeader row)
{
	return (HeapTupleData){.t_len = HeapTupleHeaderGetDatumLength(row), .t_data = row};
}

#endif
