# shellcheck shell=bash
# What the cases on filter tables share.  Source this file.
#
# `seen` is a filter table at 1%.  Its baseline `pages` has the URLs as its primary key, in the
# collation that compares fastest.  Unlike the other cases, these run with the server's defaults
# for autovacuum and checkpoints.

# A random URL of 60 bytes.
url="'https://www.example.org/articles/archive/' || (1e18 + random() * 8e18)::bigint"

urls() {
	echo "SELECT $url FROM generate_series(1, $1)"
}

# statement TABLE KEYS: adds so many new URLs, and tells which were new.
statement() {
	case $1,$2 in
	pages,1) echo "INSERT INTO pages VALUES ($url) ON CONFLICT DO NOTHING RETURNING true;" ;;
	pages,*) echo "INSERT INTO pages $(urls "$2") ON CONFLICT DO NOTHING RETURNING url;" ;;
	*,1) echo "SELECT bloom_table_add('$1', $url);" ;;
	*) echo "SELECT bloom_table_add_each('$1', ARRAY($(urls "$2")));" ;;
	esac
}

# configure SETTING=VALUE...
configure() {
	local setting
	for setting; do sql -c "ALTER SYSTEM SET $setting"; done
	sql -c 'SELECT pg_reload_conf()' >/dev/null
}

use_default_upkeep() {
	configure autovacuum=on "max_wal_size='1GB'"
	trap "sql -c 'ALTER SYSTEM RESET ALL' -c 'SELECT pg_reload_conf()' >/dev/null" EXIT
}

# crawl TABLE WORKERS BATCH KEYS: adds the keys, and prints how many a second.
crawl() {
	statement "$1" "$3" | pgbench -n -M prepared -c "$2" -j "$2" -t $(($4 / $2 / $3)) -f - |
		awk -v batch="$3" '/^tps/ { printf "%.0f", $3 * batch }'
}

# make_seen TABLE CAPACITY [EXPIRE_AFTER]
make_seen() {
	sql -c 'SET client_min_messages = warning' -c "DROP TABLE IF EXISTS $1" \
		-c "SELECT bloom_table_create('$1', 'text', 0.01, $2, ${3:-NULL})" >/dev/null
}

# fill TABLE KEYS [WORKERS]
fill() {
	crawl "$1" "${3:-1}" 100 "$2" >/dev/null
}

# make_pages KEYS: its btree is as full as random inserts would leave it.
make_pages() {
	sql <<-SQL
		SET client_min_messages = warning;
		SET maintenance_work_mem = '2GB';
		DROP TABLE IF EXISTS pages;
		CREATE TABLE pages (url text COLLATE "C");
		INSERT INTO pages SELECT $url FROM (SELECT generate_series(1, $1)) s;
		ALTER TABLE pages ADD PRIMARY KEY (url) WITH (fillfactor = 70);
		VACUUM (ANALYZE) pages;
	SQL
}

# line LABEL FIGURE TARGET DETAIL
line() {
	sql -c "SELECT bench.line('$1', $2, nullif('$3', ''), '$4')"
}

# before_round TABLE: a case may replace this.
before_round() { :; }

# race TARGET LABEL BASELINE TABLE WORKERS BATCH KEYS
# The tables take turns to add so many keys in new sessions, and each has the median rate of its rounds.
race() {
	local -A rates=()
	local table round rounds=${ROUNDS:-5}
	for ((round = 0; round < rounds; round++)); do
		for table in "$3" "$4"; do
			before_round "$table"
			rates[$table]+=$(crawl "$table" "${@:5}")$'\n'
		done
	done
	for table in "$3" "$4"; do rates[$table]=$(grep . <<<"${rates[$table]}" | sort -n | sed -n $((rounds / 2 + 1))p); done
	sql -c "SELECT bench.report('$2', 1.0 / ${rates[$4]}, 1.0 / ${rates[$3]}, '$1', 1)"
}

# wal_of COMMAND...: the bytes of WAL that are written while it runs.
wal_of() {
	local before
	before=$(sql -c 'SELECT pg_current_wal_insert_lsn()')
	"$@" >/dev/null
	sql -c "SELECT pg_current_wal_insert_lsn() - '$before'"
}

# compare_wal TARGET LABEL KEYS: from a checkpoint on, so each page that changes is logged whole once.
compare_wal() {
	local own baseline
	sql -c CHECKPOINT
	own=$(wal_of crawl seen 1 100 "$3")
	baseline=$(wal_of crawl pages 1 100 "$3")
	line "$2" "$baseline.0 / $own" "$1" "$((own / $3)) bytes a key, baseline $((baseline / $3))"
}

# bytes_per_key TABLE KEYS
bytes_per_key() {
	sql -c "SELECT round(pg_total_relation_size('$1') / $2.0, 2)"
}

# check_rate LABEL TABLE: the percentage of a million new URLs that it takes for seen.
check_rate() {
	line "$1" "$(sql -c "SELECT avg(found::int) * 100
		FROM unnest(bloom_table_might_contain_each('$2', ARRAY($(urls 1000000)))) found")" '<= 1' \
		"$(sql -c "SELECT format('%s keys in %s', estimated_keys, pg_size_pretty(bytes)) FROM bloom_table_info('$2')")"
}
