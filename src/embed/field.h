/*
 * field.h
 *		The hash of a key's field, from any of the forms that it may be given in.
 *
 * Each function returns false if the field is no value of the type.
 */
#ifndef BF_EMBED_FIELD_H
#define BF_EMBED_FIELD_H

#include "core/hash.h"
#include "core/key_type.h"
#include "embed/bloomfilter.h"

#define BF_UUID_BYTES 16

extern bool bf_hash_given_address(const void *address, size_t length, uint64_t bits,
								  uint64_t *hash);

/*
 * For a string that stands for a value of another type.  It may have white space
 * around.
 */
extern bool bf_hash_written_field(BfKeyCode code, const BfField *field, uint64_t *hash);

BF_INLINE bool
bf_hash_given_field(BfKeyCode code, const BfField *field, uint64_t *hash)
{
	switch (field->form)
	{
		case BF_STRING_FIELD:
			if (code != BF_KEY_TEXT)
				return bf_hash_written_field(code, field, hash);
			*hash = bf_hash_text(field->bytes, field->length);
			return true;
		case BF_INTEGER_FIELD:
			*hash = bf_mix((uint64_t) field->integer);
			return code == BF_KEY_NUMBER;
		case BF_BYTES_FIELD:
			if (code == BF_KEY_INET)
				return bf_hash_given_address(field->bytes, field->length,
											 8 * field->length, hash);
			*hash = bf_hash_bytes(field->bytes, field->length);
			return code == BF_KEY_BYTEA ||
				   (code == BF_KEY_UUID && field->length == BF_UUID_BYTES);
		default:
			return false;
	}
}

#endif
