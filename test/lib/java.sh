# shellcheck shell=bash
# Runs a peer written in Java against a format.  Source this file in test/interop.

# shellcheck source=test/lib/packages.sh
. ../lib/packages.sh
command -v javac >/dev/null || need_packages default-jdk-headless

# against_jar FORMAT PEER_CLASS JAR
against_jar() {
	javac -d "$BF_SCRATCH/classes" -cp "$3" -proc:none Peer.java "$2.java" >&2
	./against "$1" java -cp "$BF_SCRATCH/classes:$3" "$2"
}
