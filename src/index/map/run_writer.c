/*
 * run_writer.c
 *		Adding, extending and trimming the runs of a draft.  See upkeep.h.
 */
#include "postgres.h"

#include "index/map/directory.h"
#include "index/map/upkeep.h"

#include "miscadmin.h"

/* The part of a run's directory that gets new pages. */
typedef struct Writer
{
	BfUpkeep *upkeep;
	BfRun *run;
	BfNode *root; /* lists the leaves that have been written */
	BfNode *leaf; /* the one being filled */
	BfMapPage page;
} Writer;

BfRun *
bf_add_run(BfUpkeep *upkeep, BfPageRange heap_pages)
{
	BfMapMeta *draft = &upkeep->draft;
	BfRun *run = &draft->runs[draft->run_count];

	if (draft->run_count == BF_MAX_RUNS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("bloommap index \"%s\" has too many entries",
					   RelationGetRelationName(upkeep->map->index)),
				errhint("REINDEX the index, or partition the table."));
	draft->last_run_id = draft->last_run_id % PG_UINT32_MAX + 1;
	draft->run_count++;
	*run = (BfRun){.id = draft->last_run_id, .heap_pages = heap_pages};
	return run;
}

static void
append_entry(BfNode *node, BfPair first, BlockNumber block)
{
	Assert(node->count < BF_NODE_ENTRIES);
	node->firsts[node->count] = first;
	node->blocks[node->count++] = block;
}

static BfNode *
copy_entries(const BfMap *map, const BfNode *from, uint32 count)
{
	BfNode *node = bf_new_node(CurrentMemoryContext, BF_NODE_ENTRIES);

	if (count > 0 && from == NULL)
		bf_damaged_page(map->index, map->outdated);
	else
		for (uint32 i = 0; i < count; i++)
			append_entry(node, from->firsts[i], from->blocks[i]);
	return node;
}

static void
resume_directory(Writer *writer)
{
	BfMap *map = writer->upkeep->map;
	int place = (int) (writer->run - writer->upkeep->draft.runs);
	uint32 full_leaves = writer->run->page_count / BF_NODE_ENTRIES;
	uint32 in_last = writer->run->page_count % BF_NODE_ENTRIES;

	Assert(writer->run->page_count == 0 ||
		   (map->meta.runs[place].id == writer->run->id &&
			map->meta.runs[place].page_count == writer->run->page_count));
	writer->root = copy_entries(map, full_leaves > 0 ? bf_get_root(map, place) : NULL,
								full_leaves);
	writer->leaf = copy_entries(
		map, in_last > 0 ? bf_get_leaf(map, place, full_leaves) : NULL, in_last);
}

static BlockNumber
write_node(Writer *writer, const BfNode *node, BfPageKind kind)
{
	const BfMap *map = writer->upkeep->map;

	writer->page.owner = bf_owner(map, kind, writer->run->id, writer->run->page_count);
	return bf_write_free_page(writer->upkeep, &writer->page,
							  bf_store_node(map, node, &writer->page));
}

static void
write_leaf(Writer *writer)
{
	append_entry(writer->root, writer->leaf->firsts[0],
				 write_node(writer, writer->leaf, BF_LEAF_PAGE));
	writer->leaf->count = 0;
}

static void
write_pairs(Writer *writer, BfRunPacker *packer)
{
	const BfMap *map = writer->upkeep->map;
	BfPair first = bf_next_to_pack(packer);
	size_t used;

	if (writer->run->page_count == BF_MAX_RUN_PAGES)
		elog(ERROR, "run of bloommap index \"%s\" is too long",
			 RelationGetRelationName(map->index));
	writer->page.owner =
		bf_owner(map, BF_RUN_PAGE, writer->run->id, writer->run->page_count++);
	used = bf_pack_run_page(packer, writer->page.body, BF_BODY_BYTES,
							bf_owner_seed(map, writer->page.owner));
	append_entry(writer->leaf, first,
				 bf_write_free_page(writer->upkeep, &writer->page, used));
}

void
bf_extend_run(BfUpkeep *upkeep, BfRun *run, BfRunPacker *packer, uint32 most_pages)
{
	Writer writer = {.upkeep = upkeep, .run = run};
	uint64 packed_before = packer->packed;

	Assert(most_pages > 0 && bf_next_to_pack(packer) >= run->high);
	if (bf_next_to_pack(packer) != BF_NO_PAIR)
	{
		resume_directory(&writer);
		for (; most_pages > 0 && bf_next_to_pack(packer) != BF_NO_PAIR; most_pages--)
		{
			CHECK_FOR_INTERRUPTS();
			write_pairs(&writer, packer);
			if (writer.leaf->count == BF_NODE_ENTRIES)
				write_leaf(&writer);
		}
		if (writer.leaf->count > 0)
			write_leaf(&writer);
		run->directory = writer.root->count == 1
							 ? writer.root->blocks[0]
							 : write_node(&writer, writer.root, BF_ROOT_PAGE);
	}
	run->written += packer->packed - packed_before;
	run->high = bf_next_to_pack(packer);
}

void
bf_trim_run(BfUpkeep *upkeep, BfRun *run, BfPair boundary)
{
	int place = (int) (run - upkeep->draft.runs);

	Assert(upkeep->map->meta.runs[place].id == run->id);
	if (boundary >= run->high)
		run->first_page = run->page_count;
	else if (boundary > run->low)
	{
		run->first_page = bf_find_run_page(upkeep->map, place, boundary);
		run->low = boundary;
	}
}
