# shellcheck shell=bash
# Private copies of a server, with the extension installed.  Source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=test/lib/packages.sh
. "$root/test/lib/packages.sh"

# copy_sources DIRECTORY: all that the extension is built from.
copy_sources() {
	mkdir -p "$1"
	find "$1" \( -name '*.[ch]' -o -name '*.sql' \) -delete
	(cd "$root" && find Makefile ./*.control sql/install sql/update src -type f \
		-exec cp -p --parents -t "$1" {} +)
}

# The compiler's flags for each build of the extension that BF_BUILD can name.  Packaged servers
# have no assertions of their own, but keep the function that reports an extension's.
build_flags() {
	local assertions='-DUSE_ASSERT_CHECKING -DBF_ASSERTIONS'
	case $1 in
	plain) ;;
	assert) echo "$assertions" ;;
	fallback_wal) echo "$assertions -DBF_KNOWN_GENERIC_WAL=0" ;;
	*)
		echo "There is no build named '$1'. Choose plain, assert or fallback_wal." >&2
		return 1
		;;
	esac
}

# drop_other_objects DIRECTORY MAKE_ARGUMENT...
# make cannot tell that flags have changed, as they do with COPT in the environment or with
# another server of the same version.  Where a server was unpacked is no such change.
drop_other_objects() {
	local flags
	# shellcheck disable=SC2016
	flags=$(make -s -C "$@" --eval 'flags: ; $(info $(CC) $(CPPFLAGS) $(CFLAGS) $(configure_args))' flags |
		sed "s#$BF_SCRATCH/[a-z-]*##g")
	if [[ ! -e $1/flags.txt || $(<"$1/flags.txt") != "$flags" ]]; then
		# PGXS would not rebuild a library only because its objects are missing.
		find "$1" \( -name '*.o' -o -name '*.so' \) -delete
		echo "$flags" >"$1/flags.txt"
	fi
}

# install_extension PG_CONFIG [MAKE_ARGUMENT...]
# A copy of the sources for each server and build keeps clear of a build in the checkout.
install_extension() {
	local build flags
	build=$root/build/pg$("$1" --version | cut -d ' ' -f 2-3 | tr -cd '[:alnum:].')-$BF_BUILD
	flags=$(build_flags "$BF_BUILD")
	set -- PG_CONFIG="$1" PG_CPPFLAGS="$flags" "${@:2}"
	copy_sources "$build"
	drop_other_objects "$build" "$@"
	make -s -C "$build" -j "$(nproc)" "$@" install >&2
}

# The server finds its libraries and extensions relative to its own program.
copy_system_server() {
	mkdir "$1"
	cp -r --parents "$("$PG_CONFIG" --bindir)" "$1"
	cp -rs --parents "$("$PG_CONFIG" --pkglibdir)" "$("$PG_CONFIG" --sharedir)" "$1"
	find "$1" -name 'bloomfilter*' -delete
}

# conda-forge's builds name a compiler of their own, with its flags and one header.
install_conda_server() {
	micromamba create -q -y -p "$1" --override-channels -c conda-forge "postgresql=$2" >&2
	echo '#include <locale.h>' >"$1/include/xlocale.h"
	# pgTAP is plain SQL, so one copy serves every major.
	cp "$("$PG_CONFIG" --sharedir)"/extension/pgtap* "$1/share/extension"
	sed -i 's/^CC = .*/CC = gcc/; s/-Wmissing-variable-declarations//' "$1/lib/pgxs/src/Makefile.global"
	install_extension "$1/bin/pg_config" COPT=-Werror
	echo "$1/bin"
}

# install_server DIRECTORY [MAJOR]
# Prints the directory of its programs.  A major that is not the system's comes from conda-forge.
install_server() (
	shopt -s inherit_errexit
	set -e
	umask 022
	if [[ -z ${2:-} || $("$PG_CONFIG" --version) == "PostgreSQL $2."* ]]; then
		copy_system_server "$1"
		install_extension "$PG_CONFIG" DESTDIR="$1"
		echo "$1$("$PG_CONFIG" --bindir)"
	else
		install_conda_server "$1" "$2"
	fi
)
