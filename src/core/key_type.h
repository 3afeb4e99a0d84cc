/*
 * key_type.h
 *		The portable description of a filter's keys, as it is stored.
 *
 * A description is one code, then its operands: citext has the fingerprint of
 * its case folding, and a row has a field count and each field's description.
 */
#ifndef BF_KEY_TYPE_H
#define BF_KEY_TYPE_H

#include "core/base.h"

#define BF_MAX_KEY_TYPE 255
#define BF_FOLDING_BYTES 8

/* The longest name, unless the server was built for longer ones. */
#define BF_NAME_BYTES 63

typedef enum BfKeyCode
{
	BF_KEY_NUMBER = 1,
	BF_KEY_REAL = 2,
	BF_KEY_DOUBLE = 3,
	BF_KEY_TEXT = 4,
	BF_KEY_CITEXT = 5,
	BF_KEY_BYTEA = 6,
	BF_KEY_UUID = 7,
	BF_KEY_BOOLEAN = 8,
	BF_KEY_DATE = 9,
	BF_KEY_TIME = 10,
	BF_KEY_TIMESTAMP = 11,
	BF_KEY_TIMESTAMPTZ = 12,
	BF_KEY_INTERVAL = 13,
	BF_KEY_INET = 14,
	BF_KEY_MACADDR = 15,
	BF_KEY_ROW = 16,

	/* These hash as text, but differ in how they read a key that is too long for a
	 * name. */
	BF_KEY_NAME = 17,
	BF_KEY_TEXT_OR_NAME = 18,
	BF_KEY_LEGACY_NAME = 19, /* from a database whose encoding is not UTF8 */
	BF_KEY_CODES
} BfKeyCode;

/* Starts the key type of another system's filter instead: see exchange.h. */
#define BF_KEY_ENCODED 128

/* Length 0 is a filter that has not had its first key. */
typedef struct BfKeyType
{
	uint8_t length;
	uint8_t codes[BF_MAX_KEY_TYPE];
} BfKeyType;

/* The length of the description at codes, or 0 if it is malformed. */
extern size_t bf_key_type_span(const uint8_t *codes, size_t available);

/* Whether keys of up to BF_NAME_BYTES hash as plain text. */
BF_INLINE bool
bf_is_text_code(int code)
{
	return code == BF_KEY_TEXT || (code >= BF_KEY_NAME && code <= BF_KEY_LEGACY_NAME);
}

/*
 * Turns each name in the description into text.  That is right where no key is a
 * literal that would have to be cut to the length of a name.
 */
extern void bf_forget_names(BfKeyType *key_type);

/* Makes `into` the key type of a filter with the keys of both, or returns false. */
extern bool bf_join_key_types(BfKeyType *into, const BfKeyType *from);

BF_INLINE bool
bf_key_type_equal(const BfKeyType *a, const BfKeyType *b)
{
	return a->length == b->length && memcmp(a->codes, b->codes, a->length) == 0;
}

#endif
