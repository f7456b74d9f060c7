#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Unpacks parts of Debian's kernel packages into the cache, or builds a debug
# kernel there from Debian's source. Installs nothing.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
source=linux-source-6.12
# The release after Debian 12. Its backports have Debian's newest kernel.
next=trixie
cache=${INA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ina}

usage() {
	cat <<-EOF
	usage: kernel.sh 6.1|6.12|newest|debug|tools

	Prints a folder of the cache ($cache), filling it first if need be.
	Remove the folder to get a newer release.

	  6.1, 6.12  kernel (to boot), release, lib/modules/, build/ (headers)
	  newest     the same from $next-backports, with the compiler that it needs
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

# unpack FOLDER PACKAGE...
unpack() {
	local deb

	download "${@:2}"
	for deb in ./*.deb; do
		dpkg-deb -x "$deb" "$1"
		rm "$deb"
	done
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
	local headers release parts images image

	headers=$(dependency "linux-headers-$1" '^linux-headers-')
	release=${headers#linux-headers-}
	parts=$(dependency "$headers" '^linux-(headers|kbuild)-')
	# Newer kernels come in several packages, and older ones in one.
	images=$(dependency "linux-image-$release" '^linux-(base|binary|modules)-' 2>/dev/null) ||
		images=linux-image-$release
	# shellcheck disable=SC2086
	unpack . "$headers" $parts $images

	[[ -d lib/modules/$release/kernel ]] || ln -s usr/lib lib
	# No guest has such devices, and depmod would decompress each.
	rm -rf "lib/modules/$release"/kernel/{sound,drivers/{gpu,iio,media,net/wireless,scsi}}
	PATH=$PATH:/usr/sbin:/sbin depmod -b . "$release"
	image=lib/modules/$release/vmlinuz
	[[ -e $image ]] || image=boot/vmlinuz-$release
	unpack_image "$image"
	sed -i "s|/usr/src|$2/usr/src|g" "usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" build
	echo "$release" >release
}

# Points apt at the next release, with lists of its own, on Debian 12's mirror.
use_next_release() {
	local mirror suite

	# shellcheck disable=SC2016 # apt's variable
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[[ -n $mirror ]] || die "apt knows no mirror of Debian; run apt-get update"
	mkdir -p apt/lists/partial
	for suite in $next $next-backports; do
		echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
	done >apt/sources.list
	cat >apt/config <<-EOF
	Dir::Etc::SourceList "$PWD/apt/sources.list";
	Dir::Etc::SourceParts "/dev/null";
	Dir::Etc::Preferences "$PWD/apt/preferences";
	Dir::State::Lists "$PWD/apt/lists";
	Dir::State::Status "/dev/null";
	Dir::Cache "$PWD/apt";
	APT::Sandbox::User "$(id -un)";
	EOF
	export APT_CONFIG=$PWD/apt/config
	cat >apt/preferences <<-EOF
	Package: linux-*
	Pin: release n=$next-backports
	Pin-Priority: 990
	EOF
	timeout 120 apt-get -qq --error-on=any update || die "cannot get the lists of $next from $mirror"
}

# wrap PROGRAM FINAL-FOLDER: has it run with the libraries of the next release.
wrap() {
	local libraries=$2/tools/usr/lib/x86_64-linux-gnu

	mv "$1" "$1.elf"
	cat >"$1" <<-EOF
	#!/bin/sh
	exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" \\
		--argv0 "\$0" "$2/$1.elf" "\$@"
	EOF
	chmod +x "$1"
}

# Its kbuild and compiler need a newer libc than Debian 12's.
fill_newest() {
	local gcc program

	use_next_release
	fill_kernel amd64 "$1"
	gcc=$(dependency "linux-headers-$(<release)" '^gcc-[0-9]+')
	gcc=${gcc%-for-host}
	# shellcheck disable=SC2046
	unpack tools {"$gcc","${gcc/gcc/cpp}"}-x86-64-linux-gnu \
		pahole libbpf1 libdw1t64 libelf1t64 libssl3t64 \
		$(dependency "${gcc/gcc/cpp}-x86-64-linux-gnu" 'lib')
	find tools/usr/bin tools/usr/libexec usr/lib/linux-kbuild-* -type f -executable |
		sort >programs
	while read -r program; do
		[[ $(head -c 4 "$program") != $'\x7fELF' ]] || wrap "$program" "$1"
	done <programs
	printf 'override %s\n' "CC = $1/tools/usr/bin/x86_64-linux-gnu-$gcc" \
		"PAHOLE = $1/tools/usr/bin/pahole" >>build/.kernelvariables
	rm -r apt programs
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
	newest) fill_newest "$folder" ;;
	debug) fill_debug ;;
	esac
	mv "$folder.part" "$folder"
}

case $#:${1-} in
1:6.1 | 1:6.12 | 1:newest | 1:debug | 1:tools) ;;
1:-h | 1:--help) usage; exit 0 ;;
*) usage >&2; exit 2 ;;
esac

cache=$(realpath -m "$cache")
[[ -d $cache/linux-$1 ]] || fill "$1" "$cache/linux-$1" >&2
echo "$cache/linux-$1"
