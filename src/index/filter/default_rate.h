/*
 * default_rate.h
 *		The error rate of an index that was given none.
 */
#ifndef BF_DEFAULT_RATE_H
#define BF_DEFAULT_RATE_H

/* For the table as it stands: lower if it has a parent or children. */
extern double bf_default_rate(Oid table);

/* For a build, which also allows for a table that is about to be attached. */
extern double bf_default_build_rate(Oid table);

#endif
