/*
 * private.h
 *		What the files of this folder share.  No other file may include it.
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

/* The bytes of a string, which is a varlena or ends with a zero byte. */
static inline BfText
bf_datum_text(Datum datum, bool is_cstring)
{
	if (is_cstring)
		return (BfText){DatumGetCString(datum), strlen(DatumGetCString(datum))};
	return bf_varlena_text(datum);
}

/* Whether this is the code of text, of names or of citext. */
static inline bool
bf_is_string_code(int code)
{
	return bf_is_text_code(code) || code == BF_KEY_CITEXT;
}

typedef struct BfTypeHash
{
	Oid type;
	BfHashFunction hash; /* NULL if the type needs a reader with state */
} BfTypeHash;

/* All that is known of one key code.  Each list of types ends with InvalidOid. */
typedef struct BfKeyFamily
{
	const char *name;
	const BfTypeHash *members; /* a key that is given as text is parsed as the first */
	const BfTypeHash *guests;  /* other families' types that such a filter takes too */
	const char *time_example;  /* for dates and times: a spelling with one meaning */
} BfKeyFamily;

/* family.c */
extern const BfKeyFamily bf_key_families[BF_KEY_CODES];

static inline const BfKeyFamily *
bf_key_family(BfKeyCode code)
{
	Assert(code > 0 && code < BF_KEY_CODES && bf_key_families[code].name != NULL);
	return &bf_key_families[code];
}

/* The code of a type that is not a domain, or 0 if it cannot be a key. */
extern int bf_key_code(Oid type);

/* NULL if a filter with this code cannot take the type, or needs state to hash it. */
extern BfHashFunction bf_scalar_hash(BfKeyCode code, Oid type);
extern uint64 bf_hash_int8(BfKeyReader *reader, Datum key);

/* extension_type.c */
extern bool bf_is_extension_type(Oid type, const char *extension, const char *name);

/* refuse.c.  No collation counts as a deterministic one. */
extern bool bf_is_deterministic(Oid collation);
extern void bf_require_deterministic(Oid collation);

/* For a key that does not match codes or, if that is NULL, can match no filter. */
extern void bf_key_error(const uint8 *codes, Oid type) pg_attribute_cold;

/* numeric.c: these return false unless the number is whole and fits. */
extern bool bf_numeric_as_bigint(Datum key, int64 *result);
extern bool bf_numeric_as_unsigned(Datum key, uint64 *result);

/* text.c */
extern int bf_name_code(void);
extern BfKeyReader *bf_text_reader(BfKeyCode code, Oid type);

/* For a text reader: the key as UTF-8, and whether that is just its varlena's bytes. */
extern BfText bf_key_utf8(BfKeyReader *base, Datum key);
extern bool bf_reads_plain_utf8(const BfKeyReader *reader);

/* parse.c: text, read as the described type. */
extern BfKeyReader *bf_parsing_reader(const uint8 *codes, bool is_cstring);
extern Datum bf_parse_key(const uint8 *codes, Datum string, Oid *type);

/* datetime.c: raises an error if a setting or the clock affects the meaning. */
extern void bf_require_unambiguous_time(BfKeyCode code, const char *string);

/* encoded.c: `native` is the reader that a filter of our own would have. */
extern BfKeyReader *bf_encoded_reader(const uint8 *codes, Oid type,
									  BfKeyReader *native);
extern char *bf_encoded_type_name(const uint8 *codes);

/* A description's first code.  For an encoded one, that of our own family like it. */
extern BfKeyCode bf_described_code(const uint8 *codes);

/* row.c */
extern BfKeyReader *bf_row_reader(const uint8 *codes, BfKeyUse use);
extern int bf_count_fields(TupleDesc row_type); /* but for the dropped ones */

static inline HeapTupleData
bf_row_tuple(HeapTupleHeader row)
{
	return (HeapTupleData){.t_len = HeapTupleHeaderGetDatumLength(row), .t_data = row};
}

#endif
