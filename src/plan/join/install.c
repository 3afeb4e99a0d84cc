/*
 * install.c
 *		Putting a join filter's nodes into a finished plan.
 */
#include "postgres.h"

#include "index/catalog.h"
#include "plan/batch/scan.h"
#include "plan/join/buckets.h"
#include "plan/join/install.h"
#include "plan/join/relay.h"
#include "plan/join/use.h"

void
bf_need_host(Plan **link, BfPosition *position)
{
	if (position->host != NULL)
		return;
	position->host =
		bf_insert_relay(link, &bf_host_methods, bf_new_node_id(position->statement));
	position->host->scan.plan.parallel_aware = position->workers > 0;
}

static CustomScan *
need_batch_scan(Plan **link)
{
	Plan *sequential = *link;
	BfScanPlan contents = {.conditions = sequential->qual};
	CustomScan *batch;

	if (bf_is_batch_scan(sequential))
		return (CustomScan *) sequential;
	batch = bf_make_batch_scan(((Scan *) sequential)->scanrelid, &contents);
	batch->scan.plan = *sequential;
	batch->scan.plan.type = T_CustomScan;
	batch->scan.plan.qual = NIL;
	*link = &batch->scan.plan;
	return batch;
}

static void
add_use(BfStatement *statement, const BfPlace *place, int filter_number,
		BfJoinKeys keys)
{
	int number = statement->use_count++;

	if (bf_probes_pages(place))
	{
		CustomScan *scan = need_batch_scan(place->link);
		BfScanPlan contents = bf_read_scan_plan(scan);

		keys.expressions = place->columns;
		contents.join_filters =
			lappend(contents.join_filters, bf_make_use(number, filter_number, &keys));
		bf_write_scan_plan(scan, &contents);
	}
	else
	{
		CustomScan *probe = place->probe != NULL
								? place->probe
								: bf_insert_relay(place->link, &bf_row_probe_methods,
												  bf_new_node_id(statement));

		keys.expressions = place->keys;
		probe->custom_private =
			lappend(probe->custom_private, bf_make_use(number, filter_number, &keys));
	}
}

/* Returns the new filter's number. */
static int
add_uses(BfStatement *statement, const BfJoinKeys *keys, List *places, bool *is_kept)
{
	int number = ++statement->filter_count;
	ListCell *cell;

	*is_kept = false;
	foreach(cell, places)
	{
		add_use(statement, lfirst(cell), number, *keys);
		*is_kept |= ((BfPlace *) lfirst(cell))->is_kept;
	}

	/* This comes second, since a place's link may be the Gather's own. */
	foreach(cell, places)
	{
		Plan *gather = ((BfPlace *) lfirst(cell))->gather;
		BfPosition below = {.statement = statement, .workers = 1};

		if (gather != NULL && !bf_is_custom_node(gather->lefttree, &bf_host_methods))
			bf_need_host(&gather->lefttree, &below);
	}
	return number;
}

static int
as_integer(double keys)
{
	return (int) Min(keys, PG_INT32_MAX);
}

void
bf_install_forward_filter(const BfPosition *position, Hash *hash,
						  const BfJoinKeys *inner, double expected_keys,
						  const BfJoinKeys *outer, List *places)
{
	bool is_kept;
	int number = add_uses(position->statement, outer, places, &is_kept);
	CustomScan *build;

	/*
	 * Reading by pages is faster, which makes up for what the build adds to each row.
	 */
	if (IsA(outerPlan(hash), SeqScan) && bf_enable_batch_scan &&
		bf_is_heap(bf_scanned_table(position->statement, outerPlan(hash))))
		need_batch_scan(&hash->plan.lefttree);
	build = bf_insert_relay(&hash->plan.lefttree, &bf_build_methods,
							bf_new_node_id(position->statement));

	build->custom_private =
		bf_pack_build(number, as_integer(expected_keys), is_kept, inner);
}

void
bf_install_backward_filter(const BfPosition *position, BfFirstPass *pass,
						   double expected_keys, const BfJoinKeys *inner, List *places)
{
	bool is_kept;

	pass->filter_number = add_uses(position->statement, inner, places, &is_kept);
	pass->expected_keys = as_integer(expected_keys);
	position->host->custom_private =
		lappend(position->host->custom_private, bf_pack_first_pass(pass));
}

void
bf_install_bucket_prefetch(const HashJoin *join, List *places)
{
	ListCell *cell;

	foreach(cell, places)
	{
		const BfPlace *place = lfirst(cell);
		CustomScan *scan;
		BfScanPlan contents;

		if (!bf_probes_pages(place) || place->is_kept)
			continue;
		scan = need_batch_scan(place->link);
		contents = bf_read_scan_plan(scan);
		contents.bucket_prefetches = lappend(
			contents.bucket_prefetches,
			bf_make_bucket_prefetch(join, bf_plain_column(linitial(place->columns))));
		bf_write_scan_plan(scan, &contents);
	}
}
