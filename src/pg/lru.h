/*
 * lru.h
 *		Keeping the items of a cache in the order of their last use.
 *
 * Each item embeds a BfLruNode and has a weight, such as 1 or its size in bytes.  While
 * the total is too high, the owner removes the oldest item and frees it.
 */
#ifndef BF_LRU_H
#define BF_LRU_H

#include "lib/ilist.h"

typedef struct BfLruNode
{
	dlist_node link;
	Size weight;
} BfLruNode;

/* All zeros is an empty list. */
typedef struct BfLru
{
	dlist_head items; /* the most recently used first */
	Size weight;
} BfLru;

/* The item of this type whose `member` is at this place in `items`. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a member's name */
#define bf_lru_item(type, member, place) dlist_container(type, member.link, place)

#define bf_lru_oldest(type, member, lru)                                               \
	bf_lru_item(type, member, dlist_tail_node(&(lru)->items))

static inline void
bf_lru_add(BfLru *lru, BfLruNode *node, Size weight)
{
	node->weight = weight;
	lru->weight += weight;
	dlist_push_head(&lru->items, &node->link);
}

static inline void
bf_lru_touch(BfLru *lru, BfLruNode *node)
{
	dlist_move_head(&lru->items, &node->link);
}

static inline void
bf_lru_remove(BfLru *lru, BfLruNode *node)
{
	Assert(lru->weight >= node->weight);
	lru->weight -= node->weight;
	dlist_delete(&node->link);
}

#endif
