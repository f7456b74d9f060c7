#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Unpacks parts of Debian's kernel packages into the cache, or builds a debug
# kernel there from Debian's source. Installs nothing.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
source=linux-source-6.12
cache=${INA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ina}

usage() {
	cat <<-EOF
	usage: kernel.sh 6.1|6.12|debug|tools

	Prints a folder of the cache ($cache), filling it first if need be.
	Remove the folder to get a newer release.

	  6.1, 6.12  kernel (to boot), release, lib/modules/, build/ (headers)
	  debug      the same of 6.12 with scripts/debug.config, which it compiles
	  tools      the kselftest harness, checkpatch and the netlink spec tools
	EOF
}

die() {
	echo "kernel.sh: $*" >&2
	exit 1
}

# dependency PACKAGE REGEX: the release changes, so names come from apt.
dependency() {
	apt-cache depends "$1" 2>/dev/null |
		awk -v want="$2" '$1 == "Depends:" && $2 ~ want { print $2; found = 1 }
				  END { exit !found }' ||
		die "apt does not know $1; it needs Debian 12's sources and apt-get update"
}

download() {
	echo "  FETCH   $*"
	apt-get -qq -o Acquire::Retries=3 -o APT::Sandbox::User="$(id -un)" \
		download "$@" ||
		die "cannot download $*; check the network and run apt-get update"
}

# unpack_source FOLDER [PATH...]
unpack_source() {
	local paths=("${@:2}")

	download "$source"
	dpkg-deb --fsys-tarfile "$source"_*.deb | tar -xO "./usr/src/$source.tar.xz" |
		xz -dT0 | tar -xC "$1" --no-same-owner --strip-components=1 "${paths[@]/#/$source/}"
	rm ./*.deb
}

fill_tools() {
	local paths=(
		Documentation/netlink
		scripts/checkpatch.pl
		scripts/const_structs.checkpatch
		scripts/spelling.txt
		tools/net/ynl
		tools/testing/selftests/kselftest.h
		tools/testing/selftests/kselftest_harness.h
	)

	unpack_source . "${paths[@]}"
}

# An emulated CPU takes seconds to decompress the kernel, so do it here. QEMU
# enters the ELF file inside the image by its PVH note.
unpack_image() {
	local image=$1 sectors offset length

	read -r sectors < <(od -An -tu1 -j$((0x1f1)) -N1 "$image")
	read -r offset length < <(od -An -tu4 -j$((0x248)) -N8 "$image")
	# The payload's last four bytes are its size, not part of the stream.
	dd if="$image" of=payload bs=1M iflag=skip_bytes,count_bytes status=none \
		skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4))
	xz -dc <payload >kernel 2>/dev/null || zstd -qdc <payload >kernel
	rm payload
}

# fill_kernel META-PACKAGE-SUFFIX FINAL-FOLDER
fill_kernel() {
	local headers release parts deb

	headers=$(dependency "linux-headers-$1" '^linux-headers-')
	release=${headers#linux-headers-}
	parts=$(dependency "$headers" '^linux-(headers|kbuild)-')
	# shellcheck disable=SC2086
	download "linux-image-$release" "$headers" $parts
	for deb in ./*.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done

	[[ -d lib/modules/$release/kernel ]] || ln -s usr/lib lib
	PATH=$PATH:/usr/sbin:/sbin depmod -b . "$release"
	unpack_image "boot/vmlinuz-$release"
	sed -i "s|/usr/src|$2/usr/src|g" "usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" build
	echo "$release" >release
}

# The caller's make variables must not reach kbuild.
kbuild() {
	env -i PATH="$PATH:/usr/sbin:/sbin" make -s -j"$(nproc)" -C source O="$PWD/objects" "$@"
}

fill_debug() {
	local tool dropped

	for tool in flex bison bc; do
		command -v $tool >/dev/null || die "$tool is missing; run scripts/deps.sh debug"
	done
	mkdir source objects
	unpack_source source
	grep -h ^CONFIG_ "$here/debug.config" "$here/../selftests/config" >wanted
	kbuild KCONFIG_ALLCONFIG="$PWD/wanted" allnoconfig
	! dropped=$(grep -vxFf objects/.config wanted) || die "this kernel does not take $dropped"

	echo "  KERNEL  debug, about 25 minutes of CPU"
	kbuild vmlinux modules
	kbuild INSTALL_MOD_PATH="$PWD" modules_install
	# With the same name for both compilers, it builds nothing again.
	kbuild CC=gcc HOSTCC=gcc run-command \
		KBUILD_RUN_COMMAND="$PWD/source/scripts/package/install-extmod-build $PWD/build"
	cp objects/vmlinux kernel
	cp objects/.config config
	cp objects/include/config/kernel.release release
	rm -rf source objects wanted lib/modules/*/build
}

# A folder appears whole or not at all, however many callers race for it.
fill() {
	local what=$1 folder=$2

	command -v apt-get >/dev/null ||
		die "$folder is missing, and only Debian 12 can fetch it; copy it from there"
	mkdir -p "$cache"
	exec 9>"$folder.lock"
	flock -w 3600 9 || die "another process has held $folder.lock for an hour"
	[[ ! -d $folder ]] || return 0

	rm -rf "$folder.part"
	mkdir "$folder.part"
	cd "$folder.part"
	case $what in
	tools) fill_tools ;;
	6.1) fill_kernel amd64 "$folder" ;;
	6.12) fill_kernel 6.12-amd64 "$folder" ;;
	debug) fill_debug ;;
	esac
	mv "$folder.part" "$folder"
}

case $#:${1-} in
1:6.1 | 1:6.12 | 1:debug | 1:tools) ;;
1:-h | 1:--help) usage; exit 0 ;;
*) usage >&2; exit 2 ;;
esac

cache=$(realpath -m "$cache")
[[ -d $cache/linux-$1 ]] || fill "$1" "$cache/linux-$1" >&2
echo "$cache/linux-$1"
