#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Builds the Debian packages from a copy of the sources, because debhelper
# writes into the tree that it builds.
set -euo pipefail
umask 022

usage() {
	cat <<-EOF
	usage: deb.sh VERSION BUILD

	make deb runs this. It leaves the packages in the folder BUILD.
	EOF
}

die() {
	echo "deb.sh: $*" >&2
	exit 1
}

case $#:${1-} in
1:-h | 1:--help) usage; exit 0 ;;
2:*) ;;
*) usage >&2; exit 2 ;;
esac
version=$1 build=$2
tree=$build/deb/ina-$version log=$build/deb/log

command -v dpkg-buildpackage >/dev/null || die "dpkg-buildpackage is missing; run make deps"
dpkg-checkbuilddeps || die "install those packages, or run make deps"
[[ $(dpkg-parsechangelog -S Version) == "$version" ]] ||
	die "debian/changelog does not start with the Makefile's version, $version"
grep -qxF "PACKAGE_VERSION=$version" dkms.conf ||
	die "dkms.conf does not have the Makefile's version, $version"

rm -rf "$build/deb"
mkdir -p "$tree"
cp -R CHANGELOG.md Kbuild LICENSE LICENSES Makefile dkms.conf bpf core debian docs examples \
	include kmod scripts userspace "$tree"

echo "  DEB     ina $version"
# Our caller's make variables and folders must not reach the packages' build.
(cd "$tree" && env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u O -u WERROR -u DESTDIR -u BINDIR \
	-u INCLUDEDIR -u DATADIR -u SYSCONFDIR dpkg-buildpackage --build=binary --no-sign) \
	&>"$log" || {
	tail -n 40 "$log" >&2
	die "the build failed; all its output is in $log"
}
# Debug symbols stay behind, so that an operator can install *.deb.
for package in "$build"/deb/*.deb; do
	[[ ${package##*/} != *-dbgsym_* ]] || continue
	mv "$package" "$build"
	echo "built $build/${package##*/}"
done
