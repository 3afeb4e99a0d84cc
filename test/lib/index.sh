# shellcheck shell=bash
# What the suites that run the index on their own clusters share.  Source this file.

index_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../suite_files/index" && pwd)
# shellcheck source=test/lib/cluster.sh
. "$index_dir/../../lib/cluster.sh"
# shellcheck source=test/lib/check.sh
. "$index_dir/../../lib/check.sh"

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
