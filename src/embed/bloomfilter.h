/*
 * bloomfilter.h
 *		Probing, outside the server, a filter that was built in SQL.
 *
 * Link with libbloomfilter.a and -lm.  Any number of threads may probe one view.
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

/* "text", "integer", "uuid" or "bytea".  NULL if the filter has never had a key. */
BF_EXTERN const char *bf_view_key_type(const BfView *view);

BF_EXTERN BfAnswer bf_view_text(const BfView *view, const char *utf8, size_t length);
BF_EXTERN BfAnswer bf_view_integer(const BfView *view, int64_t key);
BF_EXTERN BfAnswer bf_view_bytea(const BfView *view, const void *key, size_t length);

/* The bytes are in the order in which a uuid is printed. */
BF_EXTERN BfAnswer bf_view_uuid(const BfView *view, const uint8_t key[16]);

#endif
