# shellcheck shell=bash
# Timing statements through pgbench.  Source this file.

# rate CLIENTS COPIES SCRIPT
# Statements per second.  With more than one copy of the script, they are a pipeline.
rate() {
	local copy
	{
		(($2 == 1)) || printf '%s\n' '\startpipeline'
		for ((copy = 0; copy < $2; copy++)); do echo "$3"; done
		(($2 == 1)) || printf '%s\n' '\endpipeline'
	} | pgbench -n -M prepared -c "$1" -j "$1" -T "${DURATION:-2}" -f - |
		awk -v copies="$2" '/^tps/ { printf "%.0f", $3 * copies }'
}

# Usernames are 19 digits, which pgbench can work out as well as the server.
username() {
	echo "1000000000000000000 + $1 * 2654435761 % 1000000000039"
}

# make_users COUNT
make_users() {
	sql <<-SQL
		SET client_min_messages = warning;
		CREATE UNLOGGED TABLE IF NOT EXISTS users_$1 AS
		SELECT ($(username i))::text AS name FROM (SELECT generate_series(1, $1::bigint) i) s;
		CREATE UNIQUE INDEX IF NOT EXISTS users_$1_btree ON users_$1 (name);
		CREATE INDEX IF NOT EXISTS users_$1_taken ON users_$1 USING bloomfilter (name);
		VACUUM (ANALYZE) users_$1;
	SQL
}

# compare_checks COUNT CLIENTS COPIES [FILTER_TARGET EXACT_TARGET]
# The best of some rounds for each way to check a name, of which nine in ten are free.
# The btree is timed alone, with no gate.
compare_checks() {
	local way round best=(0 0 0 0) now label="$2 x $3"
	local queries=(':name::text IS NULL' "EXISTS (SELECT FROM users_$1 WHERE name = :name)"
		"bloom_index_might_contain('users_$1_taken', :name)" "bloom_index_contains('users_$1_taken', :name)")

	for ((round = 0; round < ${ROUNDS:-2}; round++)); do
		for way in 0 1 2 3; do
			now=$(PGOPTIONS='-c bloomfilter.enable_skipping=off' rate "$2" "$3" "\\set name $(username "random(1, $1 * 10)")
				SELECT ${queries[way]};")
			((now < best[way])) || best[way]=$now
		done
	done
	sql <<-SQL
		SELECT bench.line(format('%s, clients x pipeline: $label', name), rate / ${best[1]}.0, nullif(target, ''),
		                  format('%s a second, btree ${best[1]}, %s%% of an empty query''s ${best[0]}', rate, rate * 100 / ${best[0]}))
		FROM (VALUES ('filter', ${best[2]}, '${4:-}'), ('exact', ${best[3]}, '${5:-}')) t (name, rate, target)
	SQL
}
