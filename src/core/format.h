/*
 * format.h
 *		A filter as bytes.  docs/storage-format.md is the specification.
 *
 * An image is a head (header, directory of layers, key type) and then each
 * layer's bits.  Outside the database an image travels sealed, with a checksum.
 */
#ifndef BF_FORMAT_H
#define BF_FORMAT_H

#include "core/filter.h"

#define BF_FORMAT_VERSION 1
#define BF_HEADER_BYTES 16
#define BF_ENTRY_BYTES 32
#define BF_MAX_HEAD_BYTES                                                              \
	(BF_HEADER_BYTES + BF_MAX_LAYERS * (BF_ENTRY_BYTES + BF_RECORD_BYTES) +            \
	 BF_MAX_KEY_TYPE)
#define BF_SEAL_BYTES 8

extern size_t bf_head_size(const BfFilter *filter);
extern size_t bf_image_size(const BfFilter *filter);

/* Whether the image stays within BF_MAX_BYTES with this layer added. */
extern bool bf_layer_fits(const BfFilter *filter, const BfLayer *layer);

extern void bf_write_head(const BfFilter *filter, uint8_t *image);
extern void bf_write_image(const BfFilter *filter, uint8_t *image);

/* Whether the bytes start as an image does. */
extern bool bf_has_signature(const uint8_t *bytes, size_t size);

/* The length of the head that starts with these BF_HEADER_BYTES. */
extern size_t bf_stored_head_size(const uint8_t *header);

/*
 * Reads and checks the head of an image of this size, touching nothing after
 * it.  The layers get no data.  Returns NULL, or a sentence on what is wrong.
 */
extern const char *bf_read_head(BfFilter *filter, const uint8_t *head,
								size_t image_size);

/* Points the layers into the image.  Only write through them if it is yours. */
extern void bf_attach(BfFilter *filter, const uint8_t *image);

/* Writes the checksum after the image. */
extern void bf_seal(uint8_t *image, size_t image_size);

/* The validator for bytes from outside.  Opens them in place, as the two above. */
extern const char *bf_open_sealed(BfFilter *filter, const uint8_t *bytes, size_t size);

#endif
