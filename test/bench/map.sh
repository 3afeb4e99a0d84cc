# shellcheck shell=bash
# What the cases on bloommap share.  Source this file.

# shellcheck source=test/bench/index_load.sh
. ../index_load.sh
sql -f ../map.sql

# race TARGET LABEL BASELINE_SCRIPT SCRIPT [COPIES]
# How many times as long a prepared statement takes as its baseline, in pipelines.
race() {
	local round baseline=0 own=0 now
	for ((round = 0; round < ${ROUNDS:-3}; round++)); do
		now=$(DURATION=${DURATION:-1} rate 1 "${5:-100}" "$3")
		((now < baseline)) || baseline=$now
		now=$(DURATION=${DURATION:-1} rate 1 "${5:-100}" "$4")
		((now < own)) || own=$now
	done
	sql -c "SELECT bench.report('$2', 1.0 / $own, 1.0 / $baseline, nullif('$1', ''), 1)"
}

# find_trace TABLE ROWS: a script that looks up a present key of bench.events.
# pgbench cannot make a uuid, so a subquery stands for the parameter.
find_trace() {
	printf '%s\n' "\\set i random(1, $2)" "SELECT * FROM $1 WHERE trace = (SELECT md5(:i)::uuid);"
}

# seconds SQL
seconds() {
	sql -c "SELECT bench.once(\$sql\$$1\$sql\$)"
}

# size_ratio TARGET LABEL BASELINE_TABLE TABLE: how many times smaller the table's indexes are.
size_ratio() {
	sql <<-SQL
		SELECT bench.line('$2', baseline / own, nullif('$1', ''),
		                  format('%s MB, baseline %s MB', round(own / 1048576, 1), round(baseline / 1048576, 1)))
		FROM (SELECT pg_indexes_size('$3')::numeric, pg_indexes_size('$4')::numeric) sizes (baseline, own)
	SQL
}
