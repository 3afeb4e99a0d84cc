/*
 * text_encoding.h
 *		The ways in which programs write bytes as text.
 */
#ifndef BF_TEXT_ENCODING_H
#define BF_TEXT_ENCODING_H

typedef struct BfBytes
{
	const char *data;
	size_t size;
} BfBytes;

typedef struct BfTextEncoding
{
	const char *name;

	/* Returns false if the text is not in this encoding.  It may stop anywhere. */
	bool (*decode)(BfBytes text, BfBytes *bytes);

	/* SQL that decodes this text, given SQL that yields it. */
	char *(*expression)(const char *sql, BfBytes text);
} BfTextEncoding;

/* Ends with one that has no name. */
extern const BfTextEncoding bf_text_encodings[];

/*
 * Decodes pairs of hexadecimal digits, with any white space between pairs.  Returns how
 * many bytes it wrote, and sets *stop to the first character that it could not read.
 */
extern size_t bf_decode_hex(BfBytes text, char *bytes, const char **stop);

#endif
