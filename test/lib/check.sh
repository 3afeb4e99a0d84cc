# shellcheck shell=bash
# What suites in shell share.  Source this file.

# expect DESCRIPTION WANTED ACTUAL
expect() {
	if [[ $3 == "$2" ]]; then echo "ok - $1"; else echo "not ok - $1: wanted '$2', got '$3'"; fi
}

# expect_match NAME PATTERN COMMAND...: the command's output and errors must match.
expect_match() {
	local output
	output=$("${@:3}" 2>&1) || true
	if [[ $output =~ $2 ]]; then echo "ok - $1"; else echo "not ok - $1: $output"; fi
}

# query DATABASE SQL
query() {
	psql -X -qAt -v ON_ERROR_STOP=1 -d "$1" -c "$2"
}
