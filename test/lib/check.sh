# shellcheck shell=bash
# How suites in shell report their tests.  Source this file.

# A step that fails inside $(...) must end it, or the test would go on without that step.
shopt -s inherit_errexit

# expect DESCRIPTION WANTED ACTUAL
# WANTED may not be empty, since a command that fails prints nothing too.
expect() {
	if [[ -n $2 && $3 == "$2" ]]; then echo "ok - $1"; else echo "not ok - $1: wanted '$2', got '$3'"; fi
}

# expect_match DESCRIPTION PATTERN COMMAND...: the command's output and errors must match.
expect_match() {
	local output
	output=$("${@:3}" 2>&1) || true
	if [[ $output =~ $2 ]]; then echo "ok - $1"; else echo "not ok - $1: $output"; fi
}

# expect_silence DESCRIPTION COMMAND...: the command must succeed, and print nothing.
expect_silence() {
	local output
	if output=$("${@:2}" 2>&1) && [[ -z $output ]]; then echo "ok - $1"; else echo "not ok - $1: $output"; fi
}

# run_tests COMMAND...: prints the command's results, and a failure if it stops or has none.
run_tests() {
	local output
	output=$("$@") || output+=$'\n'"not ok - $* stopped"
	grep -qE '^(not )?ok' <<<"$output" || output+=$'\n'"not ok - $* ran no test"
	echo "$output"
}

# query DATABASE SQL
query() {
	psql -X -qAt -v ON_ERROR_STOP=1 -d "$1" -c "$2"
}
