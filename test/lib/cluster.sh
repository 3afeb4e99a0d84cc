# shellcheck shell=bash
# Throwaway clusters, for commands that run under with-cluster.  Source this file.
# Each is a directory of $BF_SCRATCH, where it also has its only socket.

# The server refuses to run as root.
as_server() {
	if ((EUID == 0)); then
		(cd "$BF_SCRATCH" && setpriv --reuid nobody --regid nogroup --clear-groups "$@")
	else
		"$@"
	fi
}

# create_cluster NAME [SETTING...]
create_cluster() {
	local data=$BF_SCRATCH/$1
	shift
	as_server initdb -D "$data" -U postgres -A trust -E UTF8 --locale C.UTF-8 --no-sync >/dev/null
	printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$data'" 'fsync = off' "$@" \
		>>"$data/postgresql.conf"
}

start_cluster() {
	local data=$BF_SCRATCH/$1
	as_server pg_ctl -s -D "$data" -l "$data.log" start || {
		tail "$data.log" >&2
		return 1
	}
}

# stop_cluster NAME [MODE]
stop_cluster() {
	as_server pg_ctl -s -D "$BF_SCRATCH/$1" -m "${2:-fast}" stop
}
