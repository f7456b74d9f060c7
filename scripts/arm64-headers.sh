#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Unpacks Debian's arm64 kernel headers into the cache. apt gets lists of its
# own, so the machine gains no foreign architecture.
set -euo pipefail

usage() {
	cat <<-EOF
	usage: arm64-headers.sh

	Prints the folder of Linux 6.1's headers for arm64, fetching them if need be:

	  ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- make module KDIR=FOLDER
	EOF
}

die() {
	echo "arm64-headers.sh: $*" >&2
	exit 1
}

configure_apt() {
	mkdir -p apt/lists/partial
	: >apt/status
	cat >apt/conf <<-EOF
	#clear APT::Architectures;
	#clear APT::Update::Post-Invoke;
	#clear APT::Update::Post-Invoke-Success;
	APT::Architecture "arm64";
	APT::Architectures { "arm64"; };
	APT::Sandbox::User "$(id -un)";
	Acquire::Languages "none";
	Acquire::Retries "3";
	Dir::Cache "$PWD/apt";
	Dir::State::Lists "$PWD/apt/lists";
	Dir::State::status "$PWD/apt/status";
	EOF
}

headers_needed_by() {
	apt-cache -c apt/conf depends "$1" |
		awk '$1 == "Depends:" && $2 ~ /^linux-headers-/ { print $2; found = 1 }
		     END { exit !found }' || die "apt does not know $1; it needs Debian 12's sources"
}

fill() {
	local headers common deb

	configure_apt
	# One unreachable source need not matter: the download decides.
	apt-get -c apt/conf -qq update || true
	headers=$(headers_needed_by linux-headers-arm64)
	common=$(headers_needed_by "$headers")
	echo "  FETCH   $headers $common"
	apt-get -c apt/conf -qq download "$headers" "$common" ||
		die "cannot download $headers; check the network"
	for deb in ./*.deb; do
		dpkg-deb -x "$deb" .
	done
	rm -r apt ./*.deb

	# kbuild's own programs run on this machine.
	mkdir -p usr/lib
	cp -a "$native"/usr/lib/linux-kbuild-* usr/lib
	sed -i "s|/usr/src|$folder/usr/src|g" "usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" build
}

case $#:${1-} in
0:) ;;
1:-h | 1:--help) usage; exit 0 ;;
*) usage >&2; exit 2 ;;
esac

native=$("$(dirname "$0")/kernel.sh" 6.1)
folder=$native-arm64
exec 9>"$folder.lock"
flock -w 1200 9 || die "another process has held $folder.lock for 20 minutes"
if [[ ! -d $folder ]]; then
	rm -rf "$folder.part"
	mkdir "$folder.part"
	cd "$folder.part"
	fill >&2
	mv "$folder.part" "$folder"
fi
echo "$folder/build"
