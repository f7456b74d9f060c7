#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Puts files in place or takes them away. One list serves both.
set -euo pipefail
shopt -s nullglob
umask 022

usage() {
	cat <<-EOF
	usage: install.sh install|uninstall|install-dkms|uninstall-dkms VERSION BUILD

	make runs this for the targets of the same names. It reads DESTDIR, PREFIX,
	BINDIR, LIBDIR, INCLUDEDIR, DATADIR, SYSCONFDIR and UNITDIR; see
	docs/reference/platforms.md.
	EOF
}

die() {
	echo "install.sh: $1" >&2
	exit "${2:-1}"
}

choose_folders() {
	local name etc

	PREFIX=${PREFIX:-/usr/local}
	[[ $PREFIX == /* ]] || die "PREFIX is '$PREFIX'; give an absolute path" 2
	PREFIX=${PREFIX%/}
	case $PREFIX in
	/usr | /usr/local) system=y etc=/etc ;;
	*) system='' etc=$PREFIX/etc ;;
	esac
	: "${DESTDIR=}" "${BINDIR:=$PREFIX/bin}" "${LIBDIR:=$PREFIX/lib}"
	: "${INCLUDEDIR:=$PREFIX/include}" "${DATADIR:=$PREFIX/share}"
	: "${SYSCONFDIR:=$etc}" "${UNITDIR:=$PREFIX/lib/systemd/system}"
	for name in PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR SYSCONFDIR UNITDIR; do
		[[ ${!name:-/} == /* ]] || die "$name is '${!name}'; give an absolute path" 2
		[[ ${!name} != *[[:cntrl:]\"\'\\\$%#]* ]] ||
			die "$name has one of \" ' \\ \$ % # or a control character, which pkg-config or systemd would misread" 2
	done
}

fill_in() {
	local text name
	# Under another prefix the dynamic linker would not find the library.
	# shellcheck disable=SC2016 # pkg-config expands it
	local RPATH=' "-Wl,-rpath,${libdir}"'

	# shellcheck disable=SC2034
	[[ -z $system ]] || RPATH=
	text=$(<"$1")
	for name in VERSION PREFIX BINDIR LIBDIR INCLUDEDIR SYSCONFDIR RPATH; do
		text=${text//@$name@/"${!name}"}
	done
	printf '%s\n' "$text"
}

# Each list calls $1 KIND SOURCE DESTINATION.
list_userspace() {
	local file

	for file in ina inad; do
		$1 program "$build/bin/$file" "$BINDIR/$file"
	done
	$1 data "$build/lib/libina.so.1" "$LIBDIR/libina.so.1"
	$1 optional "$build/lib/libina-mpi.so" "$LIBDIR/libina-mpi.so"
	$1 optional "$build/lib/libina-mpich.so" "$LIBDIR/libina-mpich.so"
	$1 data "$build/lib/libnccl-net-ina.so" "$LIBDIR/libnccl-net-ina.so"
	$1 link libina.so.1 "$LIBDIR/libina.so"
	$1 template userspace/lib/ina.pc.in "$LIBDIR/pkgconfig/ina.pc"
	for file in include/ina/*.h include/uapi/linux/*.h; do
		[[ $file =~ [^/]+/[^/]+$ ]]
		$1 data "$file" "$INCLUDEDIR/${BASH_REMATCH[0]}"
	done
	for file in libina.3 ina.7 ina.8 inad.8; do
		$1 optional "$build/man/$file" "$DATADIR/man/man${file##*.}/$file"
	done
	$1 data userspace/tools/dissector/ina.lua "$DATADIR/ina/ina.lua"
	$1 template userspace/inad/inad.service.in "$UNITDIR/inad.service"
	$1 config userspace/inad/inad.conf.in "$SYSCONFDIR/ina/inad.conf"
}

# DKMS looks in /usr/src, whatever the prefix.
list_dkms() {
	local file

	for file in dkms.conf Kbuild $(find kmod core include/core include/uapi -name '*.[ch]' | sort); do
		$1 data "$file" "/usr/src/ina-$VERSION/$file"
	done
	$1 data kmod/modules-load.conf /usr/lib/modules-load.d/ina.conf
}

put() {
	local to=$DESTDIR$3

	if [[ ($1 == program || $1 == optional) && ! -e $2 ]]; then
		echo "not installed: ${2##*/}, which was left out of the build" >&2
		return
	elif [[ $1 == config && (-e $to || -L $to) ]]; then
		echo "  KEEP    $to"
		return
	fi
	if ! mkdir -p -- "${to%/*}" || [[ ! -w ${to%/*} ]]; then
		die "cannot write to ${to%/*}; run as root, or set PREFIX or DESTDIR"
	fi
	echo "  INSTALL $to"
	# A running program keeps the file that it has mapped.
	rm -f -- "$to"
	case $1 in
	program) install -m 755 -- "$2" "$to" ;;
	data | optional) install -m 644 -- "$2" "$to" ;;
	link) ln -s -- "$2" "$to" ;;
	template | config) fill_in "$2" >"$to" ;;
	esac
}

take() {
	local to=$DESTDIR$3

	[[ -e $to || -L $to ]] || return 0
	if [[ $1 == config && $(<"$to") != "$(fill_in "$2")" ]]; then
		echo "  KEEP    $to"
		return
	fi
	echo "  REMOVE  $to"
	rm -- "$to"
	[[ ${to%/*} != */ina ]] || rmdir --ignore-fail-on-non-empty -- "${to%/*}"
}

refresh_linker() {
	[[ $EUID != 0 || -n $DESTDIR || -z $system ]] || PATH=$PATH:/usr/sbin:/sbin ldconfig
}

case $#:${1-} in
3:install | 3:uninstall | 3:install-dkms | 3:uninstall-dkms) ;;
1:-h | 1:--help) usage; exit 0 ;;
*) usage >&2; exit 2 ;;
esac
VERSION=$2 build=$3
choose_folders

case $1 in
install)
	list_userspace put
	refresh_linker
	;;
uninstall)
	list_userspace take
	refresh_linker
	;;
install-dkms)
	list_dkms put
	[[ -n $DESTDIR ]] || echo "now run: dkms install ina/$VERSION && modprobe ina"
	;;
uninstall-dkms)
	[[ ! -e $DESTDIR/var/lib/dkms/ina/$VERSION ]] ||
		die "DKMS still uses these sources; first run: dkms remove ina/$VERSION --all"
	list_dkms take
	[[ ! -d $DESTDIR/usr/src/ina-$VERSION ]] ||
		find "$DESTDIR/usr/src/ina-$VERSION" -type d -empty -delete
	;;
esac
