/*
 * module.c
 *		What happens when the server loads the library.
 *
 * It picks the fastest kernel that the processor has, and installs the hooks.  All else
 * starts from a SQL function or from an access method's handler.
 */
#include "postgres.h"

#include "core/kernels/kernel.h"
#include "pg/compat.h"
#include "plan/batch/scan.h"
#include "plan/gate/gate.h"
#include "plan/join/rewrite.h"
#include "table/clock.h"

#include "utils/builtins.h"
#include "utils/guc.h"

PG_MODULE_MAGIC;

void
_PG_init(void)
{
	bf_choose_kernel();
	bf_install_batch_scan();
	bf_install_gate();
	bf_install_join_filters();
	bf_install_table_clock();
	MarkGUCPrefixReserved("bloomfilter");
}

BF_SQL_FUNCTION(bf_sql_kernel);
Datum
bf_sql_kernel(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(bf_kernel->name));
}
