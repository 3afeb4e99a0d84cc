# shellcheck shell=bash
# Counts instructions with valgrind, for differences that are far less than the noise of a clock.
# shellcheck source=test/lib/packages.sh
. ../../lib/packages.sh
# shellcheck source=test/lib/cluster.sh
. ../../lib/cluster.sh
need_packages valgrind

counted_cluster=$BF_SCRATCH/counted

# prepare_counting COMMAND...: runs it against a new cluster, which is then stopped.
prepare_counting() {
	create_cluster counted
	start_cluster counted
	PGHOST=$counted_cluster "$@"
	stop_cluster counted
}

# instructions FUNCTION FIRST_LINES LINES: those within the server's function, for 200 rounds of the lines.
instructions() {
	{
		echo "$2"
		for _ in {1..200}; do echo "$3"; done
	} | as_server valgrind --tool=callgrind --callgrind-out-file="$BF_SCRATCH/callgrind" \
		--collect-atstart=no --toggle-collect="$1" postgres --single -D "$counted_cluster" postgres 2>&1 |
		awk '/ERROR/ { print >"/dev/stderr"; exit 1 } /Collected/ { print $4 }'
}
