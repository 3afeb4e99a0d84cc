/*
 * bloomfilter.h
 *		Probing, outside the server, a filter that was built in SQL.
 *
 * Build with "pkg-config --cflags --libs pg-bloomfilter".  Any number of threads may
 * probe one view.
 *
 * Fetch a filter as bytea, and open those bytes with bf_view_open().  Then call the
 * function for its key type, such as bf_view_text(), for each key.
 */
#ifndef BF_EMBED_H
#define BF_EMBED_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define BF_EXTERN extern "C"
#else
#define BF_EXTERN extern
#endif

typedef struct BfView BfView;

/* Only BF_ABSENT is false, so a mistake in the key's type never hides a key. */
typedef enum BfAnswer
{
	BF_WRONG_KEY_TYPE = -1,
	BF_ABSENT = 0,
	BF_MAYBE = 1
} BfAnswer;

/*
 * Checks the bytes of f::bytea, checksum included, and reads them in place: they
 * must outlast the view.  On failure, returns NULL and points *problem at a
 * sentence that names the cause.
 */
BF_EXTERN BfView *bf_view_open(const void *bytes, size_t size, const char **problem);
BF_EXTERN void bf_view_close(BfView *view);

BF_EXTERN const char *bf_view_kind(const BfView *view);

/*
 * "text", "integer", "uuid", "inet" or "bytea", or for a row a list such as
 * "(integer, text)".  NULL if the filter has never had a key.
 */
BF_EXTERN const char *bf_view_key_type(const BfView *view);

BF_EXTERN BfAnswer bf_view_text(const BfView *view, const char *utf8, size_t length);
BF_EXTERN BfAnswer bf_view_integer(const BfView *view, int64_t key);
BF_EXTERN BfAnswer bf_view_bytea(const BfView *view, const void *key, size_t length);

/* The bytes are in the order in which a uuid is printed. */
BF_EXTERN BfAnswer bf_view_uuid(const BfView *view, const uint8_t key[16]);

/* An address of 4 or 16 bytes in network order.  A single host has 32 or 128 bits. */
BF_EXTERN BfAnswer bf_view_inet(const BfView *view, const void *address, size_t length,
								unsigned prefix_bits);

/* How a field of a key is given. */
typedef enum BfFieldForm
{
	BF_NULL_FIELD,    /* in a row only */
	BF_INTEGER_FIELD, /* in `integer` */
	BF_STRING_FIELD,  /* in UTF-8: text, or an integer, uuid or inet as SQL prints it */
	BF_BYTES_FIELD    /* a bytea, a uuid, or the address of a single host */
} BfFieldForm;

typedef struct BfField
{
	BfFieldForm form;
	int64_t integer;
	const void *bytes;
	size_t length;
} BfField;

/* How many fields a key has, which is 1 unless it is a row.  And the type of each. */
BF_EXTERN size_t bf_view_field_count(const BfView *view);
BF_EXTERN const char *bf_view_field_type(const BfView *view, size_t field);

/* One key of any type, as its fields. */
BF_EXTERN BfAnswer bf_view_key(const BfView *view, const BfField *fields, size_t count);

/*
 * The same for many keys, which is faster.  Their fields lie end to end.  Each answer
 * is 0 or 1.  Returns `keys`, or the number of the first key that is of the wrong type,
 * in which case all answers are 1.
 */
BF_EXTERN size_t bf_view_keys(const BfView *view, const BfField *fields, size_t keys,
							  uint8_t *answers);

#endif
