/*
 * install.h
 *		Putting a join filter's nodes into a finished plan.
 */
#ifndef BF_JOIN_INSTALL_H
#define BF_JOIN_INSTALL_H

#include "plan/join/choose.h"
#include "plan/join/first_pass.h"
#include "plan/join/place.h"

/* Puts a host at the link, unless the position has one. */
extern void bf_need_host(Plan **link, BfPosition *position);

/* Each probes the other side's keys at a list of BfPlace. */
extern void bf_install_forward_filter(const BfPosition *position, Hash *hash,
									  const BfJoinKeys *inner, double expected_keys,
									  const BfJoinKeys *outer, List *places);
extern void bf_install_backward_filter(const BfPosition *position, BfFirstPass *pass,
									   double expected_keys, const BfJoinKeys *inner,
									   List *places);

/*
 * For a join that has a filter and one key, at those places that it reads from
 * directly.
 */
extern void bf_install_bucket_prefetch(const HashJoin *join, List *places);

#endif
