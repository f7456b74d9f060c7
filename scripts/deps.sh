#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Lists the packages of packages.txt that are missing, and installs them.
set -euo pipefail

usage() {
	cat <<-EOF
	usage: deps.sh [--list | --try] [build|demo|check|debug]

	Installs the Debian packages that the set (check, unless named) still needs.
	Where it cannot, it names them and exits with 1.

	  --list  only print their names
	  --try   never ask for a password, and exit with 0 even if some are missing
	EOF
}

# Each set takes in those before it.
packages_of() {
	awk -v want="$1" '
	BEGIN { order["build"] = 1; order["demo"] = 2; order["check"] = 3; order["debug"] = 4 }
	{ sub(/#.*/, ""); sub(/\r$/, "") }
	!NF { next }
	NF != 2 || !($2 in order) {
		print FILENAME ":" NR ": expected a package, then build, demo, check or debug" >"/dev/stderr"
		exit 2
	}
	order[$2] <= order[want] && !seen[$1]++ { print $1 }' "$(dirname "$0")/packages.txt"
}

installed() {
	dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

give_up() {
	echo "deps.sh: $*" >&2
	[[ $mode == --try ]] && exit 0
	exit 1
}

apt_get() {
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq \
		-o DPkg::Lock::Timeout=300 -o Acquire::Retries=3 -o Dpkg::Use-Pty=0 "$@"
}

find_root() {
	as_root=()
	[[ $EUID != 0 ]] || return 0
	as_root=(sudo)
	sudo -n true 2>/dev/null || { [[ $mode != --try && -t 0 ]] && sudo -v; }
}

mode='' set=check
for argument; do
	case $argument in
	--list | --try) mode=$argument ;;
	build | demo | check | debug) set=$argument ;;
	-h | --help) usage; exit 0 ;;
	*) usage >&2; exit 2 ;;
	esac
done

wanted=$(packages_of "$set")
missing=()
for package in $wanted; do
	installed "$package" || missing+=("$package")
done

if [[ $mode == --list ]]; then
	((${#missing[@]} == 0)) || printf '%s\n' "${missing[@]}"
elif ((${#missing[@]} == 0)); then
	[[ $mode == --try ]] || echo "no package is missing"
elif ! command -v apt-get >/dev/null; then
	give_up "this is not Debian; install your system's equivalents of: ${missing[*]}"
elif ! find_root; then
	give_up "packages are missing; as root, run: apt-get install ${missing[*]}"
else
	echo "installing: ${missing[*]}"
	# One unreachable source need not matter: the install decides.
	apt_get update || true
	apt_get install -y --no-install-recommends "${missing[@]}" >/dev/null ||
		give_up "apt-get could not install: ${missing[*]}"
fi
