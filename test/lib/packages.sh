# shellcheck shell=bash
# Installs the Debian or Ubuntu packages that are missing.  Source this file.

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

update_package_lists() {
	[[ -n ${package_lists_updated:-} ]] || as_root apt-get update -qq >&2
	package_lists_updated=yes
}

# Upgrading a server's package restarts its clusters, which is for their owner to do.
refuse_to_restart_clusters() {
	local major
	for major in $(apt-get install -s --no-install-recommends "$@" | sed -n 's/^Inst postgresql-\([0-9]*\) \[.*/\1/p'); do
		if pg_lsclusters -h | grep -q "^$major .* online"; then
			echo "That would upgrade PostgreSQL $major and restart its clusters. When it suits you, run:" >&2
			echo "  sudo apt-get install $*" >&2
			exit 1
		fi
	done
}

need_packages() {
	local package missing=()
	for package; do
		[[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0
	echo "Installing missing packages with apt-get: ${missing[*]}" >&2
	update_package_lists
	refuse_to_restart_clusters "${missing[@]}"
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# The newest PostgreSQL that is installed, or else the distribution's.
postgresql_major() {
	local major
	major=$(compgen -G '/usr/lib/postgresql/*/bin/postgres' | cut -d/ -f5 | sort -n | tail -n 1) || true
	if [[ -z $major ]]; then
		echo "PostgreSQL is not installed. Updating the package lists to find it." >&2
		update_package_lists
		major=$(apt-cache depends postgresql | sed -n 's/.*Depends: postgresql-\([0-9]*\)$/\1/p')
	fi
	echo "$major"
}

# Sets PG_CONFIG, unless it names a server already, and installs what builds against it.
need_postgresql() {
	local major
	if [[ -z ${PG_CONFIG:-} ]]; then
		major=$(postgresql_major)
		need_packages "postgresql-$major" "postgresql-server-dev-$major" "postgresql-$major-pgtap"
		export PG_CONFIG=/usr/lib/postgresql/$major/bin/pg_config
	fi
	need_packages gcc libc6-dev libxxhash-dev
}
