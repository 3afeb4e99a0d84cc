# shellcheck shell=bash
# What the suites of the bloommap index share.  Source this file.

# shellcheck source=test/lib/index.sh
. "$(dirname "${BASH_SOURCE[0]}")/index.sh"

# The functions of index.sh then load the map's schema and scripts.
index_dir=$index_dir/../map

# expect_long_scans PRIMARY READER
expect_long_scans() {
	on "$1" -f "$index_dir/long_scan.sql"
	[[ $1 == "$2" ]] || await_replay "$2" "$1"
	start_load "$1" renew -t 5
	expect 'a scan loses no key when the pages that it is on its way to are used again' 't|t' "$(on "$2" -c 'TABLE long_scans')"
	stop_loads
	on "$1" -c "ROLLBACK PREPARED 'lasting'"
}
