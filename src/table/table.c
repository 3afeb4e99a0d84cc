/*
 * table.c
 *		Opening a filter table: its definition, and what the user may do with it.
 */
#include "postgres.h"

#include "table/definition.h"
#include "table/table.h"

#include "access/genam.h"
#include "access/relation.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_trigger.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/inval.h"
#include "utils/rls.h"

static bool
may_use_column(Oid relid, AttrNumber column, AclMode rights)
{
	static const AclMode each[] = {ACL_SELECT, ACL_INSERT, ACL_UPDATE};

	for (size_t i = 0; i < lengthof(each); i++)
		if ((rights & each[i]) &&
			pg_attribute_aclcheck(relid, column, GetUserId(), each[i]) != ACLCHECK_OK)
			return false;
	return true;
}

/* The rights that SELECT, INSERT and an UPDATE of the fingerprints would need. */
static void
check_rights(Relation heap, BfKeyUse use)
{
	Oid relid = RelationGetRelid(heap);
	AclMode needed = ACL_SELECT | (use == BF_TO_CHANGE ? ACL_INSERT | ACL_UPDATE : 0);
	AclMode lacking =
		needed & ~pg_class_aclmask(relid, GetUserId(), needed, ACLMASK_ALL);

	if (lacking != 0 && !(may_use_column(relid, BF_ID_COLUMN, lacking & ~ACL_UPDATE) &&
						  may_use_column(relid, BF_PRINTS_COLUMN, lacking)))
		aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(heap->rd_rel->relkind),
					   RelationGetRelationName(heap));

	if (heap->rd_rel->relrowsecurity &&
		check_enable_rls(relid, InvalidOid, true) == RLS_ENABLED)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("cannot use filter table \"%s\" under row-level security",
					   RelationGetRelationName(heap)),
				errdetail("The keys of a hidden row would seem to be absent."));
}

/* A foreign key or a deferrable constraint has such a trigger too. */
static bool
has_write_trigger(Relation heap)
{
	const TriggerDesc *all = heap->trigdesc;

	for (int i = 0; all != NULL && i < all->numtriggers; i++)
		if (all->triggers[i].tgtype & (TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE))
			return true;
	return false;
}

/* Even if all keys are there already, so that an error does not depend on the keys. */
static void
check_writable(Relation heap)
{
	const char *obstacle = NULL;

	if (!heap->rd_islocaltemp)
		PreventCommandIfReadOnly("bloom_table_add()");
	PreventCommandIfParallelMode("bloom_table_add()");
	CheckCmdReplicaIdentity(heap, CMD_UPDATE);

	if (has_write_trigger(heap))
		obstacle = "It has a trigger, a foreign key or a deferrable constraint.";
	else if (heap->rd_rules != NULL)
		obstacle = "It has a rule.";
	else if (heap->rd_att->constr->num_check > 1)
		obstacle = "It has a check constraint besides its own.";
	if (obstacle != NULL)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot add to filter table \"%s\"", RelationGetRelationName(heap)),
			errdetail("%s", obstacle), errhint("Drop it, since adds would bypass it."));
}

void
bf_open_table(BfTable *table, Oid relid, BfKeyUse use)
{
	LOCKMODE lock = use == BF_TO_CHANGE ? RowExclusiveLock : AccessShareLock;
	Oid index;

	/* A lock that is held already would not bring news of a new primary key. */
	AcceptInvalidationMessages();
	table->heap = try_relation_open(relid, lock);
	if (table->heap == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("filter table with OID %u does not exist", relid));
	index = bf_get_definition(table->heap, &table->settings);
	check_rights(table->heap, use);
	if (use == BF_TO_CHANGE)
		check_writable(table->heap);
	table->index = index_open(index, lock);
}

void
bf_close_table(BfTable *table)
{
	index_close(table->index, NoLock);
	relation_close(table->heap, NoLock);
}
