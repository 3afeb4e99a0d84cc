# shellcheck shell=bash
# Sessions that stay open while a suite does other things.  Source this file.

declare -A session_input session_output

# open_session NAME CLUSTER
open_session() {
	local pipe=$BF_SCRATCH/$1.session input output
	mkfifo "$pipe.in" "$pipe.out"
	psql -X -qAt -v VERBOSITY=sqlstate -h "$BF_SCRATCH/$2" <"$pipe.in" >"$pipe.out" 2>&1 &
	exec {input}>"$pipe.in" {output}<"$pipe.out"
	rm "$pipe.in" "$pipe.out"
	session_input[$1]=$input
	session_output[$1]=$output
	say "$1" ''
}

# send NAME SQL: starts the SQL, and does not wait for it.
send() {
	printf '%s;\n\\echo end of reply\n' "$2" >&"${session_input[$1]}"
}

# receive NAME: waits for what was sent, and prints its rows and the SQLSTATEs of its messages.
receive() {
	local line
	while IFS= read -r -t 120 -u "${session_output[$1]}" line; do
		[[ $line != 'end of reply' ]] || return 0
		echo "$line"
	done
	echo "session $1 gave no reply"
	return 1
}

# say NAME SQL
say() {
	send "$1" "$2"
	receive "$1"
}

# Other programs have inherited the pipe, so closing it would not end psql.
close_session() {
	local input=${session_input[$1]} output=${session_output[$1]}
	echo '\q' >&"$input"
	cat <&"$output"
	exec {input}>&- {output}<&-
}
