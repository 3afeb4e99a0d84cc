/*
 * execute.c
 *		The gate as a plan node: when it asks, and how it hands on its scan's rows.
 */
#include "postgres.h"

#include "plan/gate/ask.h"
#include "plan/gate/credit.h"
#include "plan/gate/explain.h"
#include "plan/gate/gate.h"
#include "plan/gate/lookahead.h"
#include "plan/gate/question.h"
#include "plan/node.h"

#include "access/genam.h"
#include "access/parallel.h"
#include "access/relscan.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

bool bf_enable_skipping = true;

typedef enum Position
{
	NOT_ASKED,
	OPEN,
	TURNED_OFF, /* and the scan has given no row yet */
	CLOSED
} Position;

typedef struct User
{
	Oid id;
	int security_context;
} User;

typedef struct Gate
{
	CustomScanState base;
	BfGateSettings settings;
	int flags;           /* for setting up the scan */
	User starter;        /* of the query */
	Relation scan_index; /* held for a scan that is set up later, or NULL */
	Position position;
	bool stays_open;
	BfAsker *asker;        /* NULL until the first question */
	Bitmapset *parameters; /* on which the keys depend; found at the first rescan */
	bool knows_parameters;
	int *credit; /* NULL if it never turns off */
	int own_credit;
	ScanState *scan; /* NULL if the rows come through a Gather */
	bool scan_is_stale;
} Gate;

static List *
question_of(const Gate *gate)
{
	return ((const CustomScan *) gate->base.ss.ps.plan)->custom_exprs;
}

static Index
table_number(const Gate *gate)
{
	return bms_singleton_member(((CustomScan *) gate->base.ss.ps.plan)->custom_relids);
}

/* Like the scan that may be spared, this refuses a view that was never populated. */
static Relation
table_of(const Gate *gate)
{
	EState *estate = gate->base.ss.ps.state;

	return ExecOpenScanRelation(estate, table_number(gate), estate->es_top_eflags);
}

/*
 * The right to call a function is checked when its expression is set up, and a cursor
 * may have passed to another user by then.  Returns the user so far, whom an error also
 * brings back.
 */
static User
become(User user)
{
	User before;

	GetUserIdAndSecContext(&before.id, &before.security_context);
	SetUserIdAndSecContext(user.id, user.security_context);
	return before;
}

static pg_noinline void
prepare_to_ask(Gate *gate)
{
	PlanState *state = &gate->base.ss.ps;
	MemoryContext caller = MemoryContextSwitchTo(state->state->es_query_cxt);
	User user = become(gate->starter);

	if (gate->settings.spares_empty && RelationGetNumberOfBlocks(table_of(gate)) == 0)
		gate->stays_open = true;
	else
		gate->asker = bf_begin_asking(question_of(gate), state->ps_ExprContext);
	become(user);
	MemoryContextSwitchTo(caller);
}

static bool
ask(Gate *gate)
{
	PlanState *state = &gate->base.ss.ps;
	int slot = gate->settings.join_keys_slot;
	const BfJoinValues *join_keys =
		slot >= 0 ? bf_get_join_keys(state->state, slot) : NULL;
	MemoryContext caller =
		MemoryContextSwitchTo(state->ps_ExprContext->ecxt_per_tuple_memory);
	bool may_match = bf_ask(gate->asker, gate->settings.most_probes, join_keys);

	MemoryContextSwitchTo(caller);
	return may_match;
}

static Position
decide(Gate *gate)
{
	BfLookahead *ahead = NULL;
	bool may_match;

	if (gate->credit != NULL && *gate->credit <= 0 && !gate->stays_open)
	{
		bf_count_unasked(&gate->base.ss.ps);
		return TURNED_OFF;
	}
	if (gate->asker == NULL && !gate->stays_open)
		prepare_to_ask(gate);
	if (gate->stays_open)
		return OPEN;
	if (gate->settings.lookahead_slot >= 0)
		ahead =
			bf_find_lookahead(gate->base.ss.ps.state, gate->settings.lookahead_slot);
	may_match = ahead != NULL && ahead->last_row.index != NULL
					? bf_ask_hashed(ahead->last_row)
					: ask(gate);
	bf_count_question(&gate->base.ss.ps, may_match);
	if (gate->credit != NULL)
		bf_pay_for_question(gate->credit, may_match);
	if (ahead != NULL)
		ahead->is_wanted = gate->credit == NULL || *gate->credit > 0;
	return may_match ? OPEN : CLOSED;
}

/* What EXPLAIN ANALYZE shows must not depend on the statements before it. */
static int *
choose_credit(Gate *gate, const EState *estate)
{
	if (!gate->settings.may_turn_off)
		return NULL;
	if (estate->es_instrument == 0)
		return bf_credit_of(bf_lookup_index(linitial(linitial(question_of(gate)))));
	gate->own_credit = BF_FULL_CREDIT;
	return &gate->own_credit;
}

static Oid
index_of(const Plan *scan)
{
	if (IsA(scan, IndexScan))
		return ((const IndexScan *) scan)->indexid;
	return IsA(scan, IndexOnlyScan) ? ((const IndexOnlyScan *) scan)->indexid
									: InvalidOid;
}

/*
 * Setting up a scan costs more than asking, so that waits until the gate first opens.
 * But EXPLAIN shows every node, and workers need the same nodes as their leader.
 */
static bool
can_defer_setup(const Plan *gate, const EState *estate, int flags)
{
	bool may_be_in_workers =
		gate->parallel_safe &&
		(estate->es_plannedstmt->parallelModeNeeded || IsParallelWorker());

	return (IsA(outerPlan(gate), SeqScan) || OidIsValid(index_of(outerPlan(gate)))) &&
		   !may_be_in_workers && estate->es_instrument == 0 &&
		   (flags & EXEC_FLAG_EXPLAIN_ONLY) == 0;
}

static pg_noinline void
set_up_scan(Gate *gate)
{
	PlanState *state = &gate->base.ss.ps;
	MemoryContext caller = MemoryContextSwitchTo(state->state->es_query_cxt);
	User user = become(gate->starter);
	PlanState *child = ExecInitNode(outerPlan(state->plan), state->state, gate->flags);

	/*
	 * The scan has missed our rescans.  Its subqueries must hear of them, since another
	 * partition's scan may have run the same plans with older parameters.
	 */
	if (gate->scan_is_stale && child->subPlan != NIL)
		UpdateChangedParamSet(child, child->plan->allParam);
	become(user);
	MemoryContextSwitchTo(caller);
	outerPlanState(state) = child;
	while (IsA(child, ResultState))
		child = outerPlanState(child);
	if (!IsA(child, GatherState) && !IsA(child, GatherMergeState))
		gate->scan = (ScanState *) child;
}

/* A recheck of an updated row is given its row, which no filter has a say in. */
static void
begin(CustomScanState *node, EState *estate, int flags)
{
	Gate *gate = (Gate *) node;
	PlanState *state = &node->ss.ps;
	bool defers_setup = can_defer_setup(state->plan, estate, flags);
	Oid index = index_of(outerPlan(state->plan));

	gate->settings =
		bf_unpack_gate_settings(((CustomScan *) state->plan)->custom_private);
	gate->flags = flags;
	GetUserIdAndSecContext(&gate->starter.id, &gate->starter.security_context);
	gate->credit = choose_credit(gate, estate);
	gate->stays_open = !bf_enable_skipping || estate->es_epq_active != NULL ||
					   estate->es_snapshot == NULL ||
					   estate->es_snapshot->snapshot_type != SNAPSHOT_MVCC;
	if (gate->settings.join_keys_slot >= 0 && !gate->stays_open)
		bf_want_join_keys(estate, gate->settings.join_keys_slot);

	/*
	 * Without the lock, a standby could replay a REINDEX that lacks rows which we see.
	 * Unless the index is open, our own session could drop it under a cursor.
	 */
	if (!defers_setup)
		set_up_scan(gate);
	else if (OidIsValid(index))
		gate->scan_index =
			index_open(index, exec_rt_fetch(table_number(gate), estate)->rellockmode);

	if (state->ps_ProjInfo == NULL)
	{
		state->resultopsfixed = false;
		if (!defers_setup)
			state->resultops =
				ExecGetResultSlotOps(outerPlanState(state), &state->resultopsfixed);
		state->resultopsset = true;
	}

	/* WHERE CURRENT OF takes this node for the scan of the table. */
	if (gate->scan != NULL || defers_setup)
		node->ss.ss_currentRelation = table_of(gate);
	bf_take_rows_directly(node);
}

/* WHERE CURRENT OF looks no deeper than our slot, and reads only where its row is. */
static inline void
note_current_row(Gate *gate)
{
	TupleTableSlot *slot = gate->base.ss.ss_ScanTupleSlot;

	if (gate->scan == NULL)
		return;
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_tableOid = RelationGetRelid(gate->base.ss.ss_currentRelation);
	slot->tts_tid = IsA(gate->scan, IndexOnlyScanState)
						? ((IndexOnlyScanState *) gate->scan)->ioss_ScanDesc->xs_heaptid
						: gate->scan->ss_ScanTupleSlot->tts_tid;
}

static inline void
note_no_row(Gate *gate)
{
	gate->base.ss.ss_ScanTupleSlot->tts_flags |= TTS_FLAG_EMPTY;
}

/* The projection was prepared for our own slot, which is a virtual one. */
static inline TupleTableSlot *
as_virtual(Gate *gate, TupleTableSlot *row)
{
	TupleTableSlot *slot = gate->base.ss.ss_ScanTupleSlot;

	if (TTS_IS_VIRTUAL(row))
		return row;
	slot_getallattrs(row);
	slot->tts_nvalid = row->tts_nvalid;
	memcpy(slot->tts_values, row->tts_values, row->tts_nvalid * sizeof(Datum));
	memcpy(slot->tts_isnull, row->tts_isnull, row->tts_nvalid * sizeof(bool));
	return slot;
}

static TupleTableSlot *
execute(CustomScanState *node)
{
	Gate *gate = (Gate *) node;
	PlanState *state = &node->ss.ps;
	TupleTableSlot *row;

	if (gate->position == NOT_ASKED)
		gate->position = decide(gate);
	if (gate->position == CLOSED)
	{
		CHECK_FOR_INTERRUPTS();
		return NULL;
	}
	if (unlikely(outerPlanState(state) == NULL))
		set_up_scan(gate);
	else if (gate->scan_is_stale)
		bf_restart_relay(node);
	gate->scan_is_stale = false;

	row = ExecProcNode(outerPlanState(state));
	if (gate->position == TURNED_OFF)
	{
		if (TupIsNull(row))
			bf_note_empty_scan(gate->credit);
		gate->position = OPEN;
	}
	if (TupIsNull(row))
	{
		note_no_row(gate);
		return NULL;
	}
	note_current_row(gate);
	if (state->ps_ProjInfo == NULL)
		return row;
	ResetExprContext(state->ps_ExprContext);
	state->ps_ExprContext->ecxt_scantuple = as_virtual(gate, row);
	return ExecProject(state->ps_ProjInfo);
}

/* The snapshot stays, so the same keys would get the same answer. */
static inline bool
keys_may_have_changed(Gate *gate)
{
	if (!gate->knows_parameters)
	{
		MemoryContext caller =
			MemoryContextSwitchTo(gate->base.ss.ps.state->es_query_cxt);

		gate->parameters = pull_paramids((Expr *) question_of(gate));
		gate->knows_parameters = true;
		MemoryContextSwitchTo(caller);
	}
	return gate->settings.keys_may_drift ||
		   bms_overlap(gate->parameters, gate->base.ss.ps.chgParam);
}

static void
restart(CustomScanState *node)
{
	Gate *gate = (Gate *) node;

	note_no_row(gate);
	if (keys_may_have_changed(gate))
		gate->position = NOT_ASKED;
	gate->scan_is_stale = true;
}

static void
mark_position(CustomScanState *node)
{
	ExecMarkPos(outerPlanState(node));
}

static void
restore_position(CustomScanState *node)
{
	ExecRestrPos(outerPlanState(node));
}

static void
end(CustomScanState *node)
{
	Gate *gate = (Gate *) node;

	note_no_row(gate);
	if (gate->asker != NULL)
		bf_end_asking(gate->asker);
	bf_end_relay(node);
	if (gate->scan_index != NULL)
		index_close(gate->scan_index, NoLock);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = "Bloom Gate",
											  .BeginCustomScan = begin,
											  .ExecCustomScan = execute,
											  .EndCustomScan = end,
											  .ReScanCustomScan = restart,
											  .MarkPosCustomScan = mark_position,
											  .RestrPosCustomScan = restore_position,
											  .ExplainCustomScan = bf_explain_gate};

	return bf_new_custom_state(sizeof(Gate), &methods);
}

const CustomScanMethods bf_gate_methods = {.CustomName = "Bloom Gate",
										   .CreateCustomScanState = create_state};
