# shellcheck shell=bash
# What the suites that run the index on their own clusters share.  Source this file.

index_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../suite_files/index" && pwd)
# shellcheck source=test/lib/cluster.sh
. "$index_dir/../../lib/cluster.sh"
# shellcheck source=test/lib/check.sh
. "$index_dir/../../lib/check.sh"
# shellcheck source=test/lib/session.sh
. "$index_dir/../../lib/session.sh"

# on CLUSTER SQL...
on() {
	psql -X -qAt -v ON_ERROR_STOP=1 -h "$BF_SCRATCH/$1" "${@:2}"
}

# wait_for CLUSTER CONDITION
wait_for() {
	on "$1" -c "SET statement_timeout = '60s'" \
		-c "DO \$\$ BEGIN WHILE NOT ($2) LOOP PERFORM pg_sleep(0.001); END LOOP; END \$\$"
}

# A cluster whose recovery compares each page that it replays with the original.
# Few buffers make it write pages between checkpoints.
start_checked_cluster() {
	local compression=off
	[[ $(pg_config --configure) != *--with-lz4* ]] || compression=lz4
	create_cluster "$1" 'wal_consistency_checking = generic' "wal_compression = $compression" \
		'shared_buffers = 2MB' 'autovacuum = off' "${@:2}"
	start_cluster "$1"
	on "$1" -f "$index_dir/schema.sql"
}

# start_standby NAME PRIMARY
start_standby() {
	local data=$BF_SCRATCH/$1
	as_server pg_basebackup -h "$BF_SCRATCH/$2" -D "$data" -R -c fast --no-sync 2> >(grep -v 'skipping special file' >&2)
	rm "$data"/.s.PGSQL.*.lock
	echo "unix_socket_directories = '$data'" >>"$data/postgresql.conf"
	start_cluster "$1"
}

# run_load CLUSTER SCRIPT PGBENCH_OPTION...
run_load() {
	pgbench -n -M prepared -h "$BF_SCRATCH/$1" -f "$index_dir/$2.pgbench" "${@:3}"
}

remove_clusters() {
	local name
	for name; do
		stop_cluster "$name" immediate
		rm -rf "${BF_SCRATCH:?}/$name"
	done
}

# eventually COMMAND...: repeats the command until it succeeds, for at most two minutes.
eventually() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || { echo "not ok - gave up waiting for: $*" && exit 1; }
		sleep 0.02
	done
}

# holds CLUSTER CONDITION
# With `eventually`, this waits as wait_for does, but has no snapshot that keeps rows from dying.
holds() {
	[[ $(on "$1" -c "SELECT $2") == t ]]
}

# await_replay STANDBY PRIMARY.  The transaction makes the primary send what it has not flushed yet.
await_replay() {
	local written
	written=$(on "$2" -c "SELECT FROM pg_logical_emit_message(true, '', '')" -c 'SELECT pg_current_wal_lsn()')
	eventually holds "$1" "pg_last_wal_replay_lsn() >= '$written'"
}

# Waits until some session has stopped at gate().
await_gate() {
	eventually holds "$1" "EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted)"
}

# rebuilds CLUSTER INDEX SQL: whether a VACUUM in the SQL rebuilds the index, with no warning.
rebuilds() {
	local messages
	messages=$(on "$1" -c 'SET client_min_messages = debug2' -c "$3" 2>&1)
	[[ $messages == *"index \"$2\" was rebuilt"* && $messages != *WARNING* ]]
}

# start_load CLUSTER SCRIPT PGBENCH_OPTION...: runs pgbench again and again, until stop_loads.
loads=()
start_load() {
	rm -f "$BF_SCRATCH/enough"
	while [[ ! -e $BF_SCRATCH/enough && -e $BF_SCRATCH/$1/postmaster.pid ]]; do
		run_load "$@" -M simple 2>>"$BF_SCRATCH/$1.load_errors" || break
	done >"$BF_SCRATCH/$1.$2" &
	loads+=($!)
}

stop_loads() {
	touch "$BF_SCRATCH/enough"
	wait "${loads[@]}"
	loads=()
}

# transactions_of CLUSTER SCRIPT: how many the last such load has completed so far.
transactions_of() {
	awk -F '[:/]' '/actually processed/ { sum += $2 } END { print sum + 0 }' "$BF_SCRATCH/$1.$2"
}

# has_compared CLUSTER COUNT.  It is also true after a failure, which the suite then reports.
has_compared() {
	[[ -s $BF_SCRATCH/$1.load_errors ]] || (($(transactions_of "$1" compare) >= $2))
}

# expect_comparisons CLUSTER DESCRIPTION: the load goes on comparing, and has met no error.
expect_comparisons() {
	eventually has_compared "$1" $(($(transactions_of "$1" compare) + 1))
	expect_silence "$2" cat "$BF_SCRATCH/$1.load_errors"
}

# A VACUUM after this SQL sleeps after each step of a merge or a rebuild, and hardly anywhere
# else.  It pays only for the pages that it dirties, so a CHECKPOINT must have cleaned the index's.
# shellcheck disable=SC2034
slow_steps='SET vacuum_cost_delay = 100; SET vacuum_cost_limit = 30;
	SET vacuum_cost_page_hit = 0; SET vacuum_cost_page_miss = 0; SET vacuum_cost_page_dirty = 1'

# start_plain_cluster NAME [SETTING...]
# WAL files of 1 MB stay under any limit from limit_files.  No data checksums find damage for us.
start_plain_cluster() {
	create_cluster "$1" 'autovacuum = off' "${@:2}"
	as_server pg_resetwal --wal-segsize=1 -D "$BF_SCRATCH/$1" >/dev/null
	as_server pg_checksums --disable --no-sync -D "$BF_SCRATCH/$1" >/dev/null 2>&1 || true # already off before 18
	start_cluster "$1"
	on "$1" -f "$index_dir/schema.sql"
}

# limit_files SESSION BYTES: a limit on the size of one session's files stands in for a full disk.
limit_files() {
	as_server prlimit --pid "$(say "$1" 'SELECT pg_backend_pid()')" --fsize="$2:"
}
