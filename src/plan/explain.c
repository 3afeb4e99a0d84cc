/*
 * explain.c
 *		How our plan nodes show their filters in EXPLAIN.
 */
#include "postgres.h"

#include "plan/explain.h"

#include "nodes/makefuncs.h"
#include "utils/ruleutils.h"

List *
bf_add_filter_line(List *lines, BfFilterLine line)
{
	BfFilterLine *copy = palloc(sizeof(BfFilterLine));

	*copy = line;
	return lappend(lines, copy);
}

static List *
deparse_keys(List *keys, List *context, const ExplainState *es)
{
	List *texts = NIL;
	ListCell *cell;

	foreach(cell, keys)
		texts = lappend(texts, deparse_expression(
								   lfirst(cell), context,
								   list_length(es->rtable) > 1 || es->verbose, false));
	return texts;
}

static uint64
kilobytes(const BfCounts *counts)
{
	return (counts->bytes + 1023) / 1024;
}

static void
explain_as_text(const BfFilterLine *line, List *keys, const BfCounts *counts,
				ExplainState *es)
{
	ExplainPropertyList(line->number > 0
							? psprintf("%s Bloom Filter %d", line->action, line->number)
							: psprintf("%s Bloom Filter", line->action),
						keys, es);
	if (counts == NULL)
		return;
	appendStringInfoSpaces(es->str, es->indent * 2 + 2);
	appendStringInfo(es->str,
					 "Size: " UINT64_FORMAT "kB  Rows Probed: " UINT64_FORMAT
					 "  Rows Removed: " UINT64_FORMAT "  Turned Off: %s\n",
					 kilobytes(counts), counts->probed, counts->removed,
					 counts->has_turned_off ? "true" : "false");
}

static void
explain_as_group(const BfFilterLine *line, List *keys, const BfCounts *counts,
				 ExplainState *es)
{
	ExplainOpenGroup("Bloom Filter", NULL, true, es);
	ExplainPropertyText("Action", line->action, es);
	if (line->number > 0)
		ExplainPropertyInteger("Number", NULL, line->number, es);
	ExplainPropertyList("Keys", keys, es);
	if (counts != NULL)
	{
		ExplainPropertyUInteger("Size", "kB", kilobytes(counts), es);
		ExplainPropertyUInteger("Rows Probed", NULL, counts->probed, es);
		ExplainPropertyUInteger("Rows Removed", NULL, counts->removed, es);
		ExplainPropertyBool("Turned Off", counts->has_turned_off, es);
	}
	ExplainCloseGroup("Bloom Filter", NULL, true, es);
}

void
bf_explain_filters(PlanState *node, List *lines, List *ancestors, ExplainState *es)
{
	List *context = set_deparse_context_plan(es->deparse_cxt, node->plan, ancestors);
	ListCell *cell;

	if (lines == NIL)
		return;
	ExplainOpenGroup("Bloom Filters", "Bloom Filters", false, es);
	foreach(cell, lines)
	{
		const BfFilterLine *line = lfirst(cell);
		List *keys = deparse_keys(line->keys, context, es);
		bool has_counts = es->analyze && line->meter != NULL;
		BfCounts counts = has_counts ? bf_meter_counts(line->meter) : (BfCounts){0};

		if (es->format == EXPLAIN_FORMAT_TEXT)
			explain_as_text(line, keys, has_counts ? &counts : NULL, es);
		else
			explain_as_group(line, keys, has_counts ? &counts : NULL, es);
	}
	ExplainCloseGroup("Bloom Filters", "Bloom Filters", false, es);
}

/*
 * The lines are those of a sequential scan, so that tools which read plans find them.
 */
void
bf_explain_conditions(PlanState *node, List *conditions, List *ancestors,
					  ExplainState *es)
{
	List *context = set_deparse_context_plan(es->deparse_cxt, node->plan, ancestors);
	const Instrumentation *counts = node->instrument;

	if (conditions == NIL)
		return;
	ExplainPropertyText("Filter",
						deparse_expression((Node *) make_ands_explicit(conditions),
										   context, es->verbose, false),
						es);
	if (es->analyze && counts != NULL &&
		(counts->nfiltered1 > 0 || es->format != EXPLAIN_FORMAT_TEXT))
		ExplainPropertyFloat("Rows Removed by Filter", NULL,
							 counts->nfiltered1 / Max(counts->nloops, 1), 0, es);
}
