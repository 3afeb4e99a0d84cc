/*
 * explain.c
 *		What EXPLAIN shows of a gate.
 */
#include "postgres.h"

#include "plan/gate/explain.h"
#include "plan/gate/question.h"

#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

static void
describe_lookup(StringInfo text, List *lookup, List *context)
{
	const char *index = get_rel_name(bf_lookup_index(lookup));
	ListCell *cell;

	appendStringInfo(text, "%s (", index != NULL ? quote_identifier(index) : "?");
	bf_foreach_key(cell, lookup)
	{
		Node *key = lfirst(cell);

		if (foreach_current_index(cell) > 1)
			appendStringInfoString(text, ", ");
		if (bf_is_stand_in(key) || type_is_array_domain(exprType(key)))
			appendStringInfoString(text, "ANY ");
		appendStringInfoString(
			text, bf_is_stand_in(key) ? "Bloom Keys"
									  : deparse_expression(key, context, true, false));
	}
	appendStringInfoChar(text, ')');
}

static List *
describe_terms(List *question, List *context)
{
	List *texts = NIL;
	ListCell *term;

	foreach(term, question)
	{
		StringInfo text = makeStringInfo();
		ListCell *lookup;

		foreach(lookup, (List *) lfirst(term))
		{
			if (text->len > 0)
				appendStringInfoString(text, " OR ");
			describe_lookup(text, lfirst(lookup), context);
		}
		texts = lappend(texts, text->data);
	}
	return texts;
}

void
bf_explain_gate(CustomScanState *gate, List *ancestors, ExplainState *es)
{
	CustomScan *plan = (CustomScan *) gate->ss.ps.plan;
	const Instrumentation *counts = gate->ss.ps.instrument;
	List *context =
		set_deparse_context_plan(es->deparse_cxt, &plan->scan.plan, ancestors);

	ExplainPropertyList("Asks", describe_terms(plan->custom_exprs, context), es);
	if (!es->analyze || counts == NULL)
		return;
	if (es->format == EXPLAIN_FORMAT_TEXT)
	{
		appendStringInfoSpaces(es->str, es->indent * 2);
		appendStringInfo(es->str, "Asked: %.0f  Closed: %.0f  Turned Off: %s\n",
						 counts->ntuples2, counts->nfiltered2,
						 counts->nfiltered1 > 0 ? "true" : "false");
		return;
	}
	ExplainPropertyFloat("Asked", NULL, counts->ntuples2, 0, es);
	ExplainPropertyFloat("Closed", NULL, counts->nfiltered2, 0, es);
	ExplainPropertyBool("Turned Off", counts->nfiltered1 > 0, es);
}
