#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Runs a command in a QEMU guest that has ina.ko loaded and sees our files.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
version=6.12 cpus=2 nodes=1 limit=3600 with_module=y append='' icount=''
# Lines of the kernel's log that fail a run, whatever the command returned.
trouble='^\[[ 0-9.]+\] (WARNING:|(kernel |watchdog: )?BUG|Oops|UBSAN|Kernel panic'
trouble+='|general protection|unregister_netdevice: waiting|INFO: (task|trying))'

usage() {
	cat <<-EOF
	usage: guest.sh [OPTION...] -- COMMAND...

	Runs COMMAND as root in a guest with no outside network, and exits with its
	status, or with 1 if the guest's kernel died or warned. The guest can write
	to the working directory and /tmp, and read the rest.

	  --kernel NAME      6.1, 6.12, newest or debug: see kernel.sh ($version)
	  --append TEXT      more for the kernel's command line
	  --cpus N           1 to 64 ($cpus)
	  --nodes N          NUMA nodes: 1, 2, 4 or 8, which take the CPUs in turn ($nodes)
	  --timeout SECONDS  when to give up ($limit)
	  --icount           without KVM, count an instruction as a nanosecond
	  --no-module        do not load ina.ko

	The module is \$INA_MODULE if that is set, and else is built in \$INA_BUILD.
	EOF
}

die() {
	echo "guest.sh: $1" >&2
	exit "${2:-1}"
}

parse_options() {
	while (($#)); do
		case $1 in
		--kernel | --append | --cpus | --nodes | --timeout)
			(($# > 1)) || die "$1 needs a value" 2
			case $1 in
			--kernel) version=$2 ;;
			--append) append=$2 ;;
			--cpus) cpus=$2 ;;
			--nodes) nodes=$2 ;;
			--timeout) limit=$2 ;;
			esac
			shift
			;;
		--icount) icount=y ;;
		--no-module) with_module= ;;
		-h | --help) usage; exit 0 ;;
		--) shift; break ;;
		-*) die "unknown option $1; see --help" 2 ;;
		*) break ;;
		esac
		shift
	done
	[[ $version =~ ^(6\.12?|newest|debug)$ ]] ||
		die "--kernel is 6.1, 6.12, newest or debug, not '$version'" 2
	[[ $cpus =~ ^([1-9]|[1-5][0-9]|6[0-4])$ ]] || die "--cpus is 1 to 64, not '$cpus'" 2
	[[ $nodes == [1248] && $nodes -le $cpus ]] ||
		die "--nodes is 1, 2, 4 or 8, and at most --cpus, not '$nodes'" 2
	[[ $limit =~ ^[1-9][0-9]{0,6}$ ]] || die "--timeout is 1 to 9999999 seconds, not '$limit'" 2
	(($#)) || die "no command to run; see --help" 2
	command=("$@")
}

check_tools() {
	local tool

	[[ $(uname -m) == x86_64 ]] || die "the guest runs this machine's programs, so it needs x86-64"
	for tool in qemu-system-x86_64 busybox cpio modprobe setpriv xz; do
		command -v $tool >/dev/null || die "$tool is missing; run make deps"
	done
	! ldd "$(command -v busybox)" &>/dev/null ||
		die "busybox is not linked statically; install busybox-static"
}

find_module() {
	local build

	if [[ -n ${INA_MODULE-} ]]; then
		[[ -f $INA_MODULE ]] || die "INA_MODULE is $INA_MODULE, which is not a file" 2
		module=$(realpath "$INA_MODULE")
		return
	fi
	build=$(realpath -m "${INA_BUILD:-$here/../build}")
	module=$build/kmod/$version/ina.ko
	MAKEFLAGS='' make -s -C "$here/.." O="$build" CACHE="${linux%/*}" "$module" \
		&>"$work/make" && return
	cat "$work/make" >&2
	die "cannot build $module"
}

# Copies the named modules and what they need, numbered in the order to load.
add_modules() {
	local number=10 path copy

	modprobe -C /dev/null -d "$linux" -S "$release" --show-depends -a "$@" |
		sed -n 's/ *$//; s/^insmod //p' | awk '!seen[$0]++' |
		while IFS= read -r path; do
			copy=$work/initramfs/modules/$((number++))-${path##*/}
			xz -dcf "$path" >"${copy%.xz}"
		done
}

# Quotes for busybox's shell, which is not what printf %q does.
quote() {
	local word

	for word; do
		printf "'%s' " "${word//\'/\'\\\'\'}"
	done
}

write_settings() {
	local environment

	# As the caller gave it, with the names that a shell would drop.
	mapfile -d '' environment </proc/$$/environ
	environment+=("INA_GUEST=$version" TMPDIR=/run/tmp ${module:+"INA_MODULE=$module"})
	echo "host_name=$(quote "$HOSTNAME")"
	echo "shared_folder=$(quote "$shared_folder")"
	echo "start_command() {"
	echo "umask $caller_umask; cd $(quote "$PWD") || exit"
	# setsid keeps env from taking a command with = in its name for a variable.
	echo "exec /usr/bin/env -i -- $(quote "${environment[@]}" "$(command -v setsid)" -- "${command[@]}")"
	echo "}"
}

make_initramfs() {
	local top=$work/initramfs needs='' modules

	modules=$top/over$(realpath -m /lib/modules)
	mkdir -p "$top"/{bin,modules,proc,root} "$modules"
	ln -s "$linux/lib/modules/$release" "$modules"
	cp "$(command -v busybox)" "$top/bin/busybox"
	install -m 755 "$here/guest-init.sh" "$top/init"
	if [[ -n $module ]]; then
		needs=$(modinfo -F depends "$module") || die "$module is not a kernel module" 2
		[[ $(modinfo -F vermagic "$module") == "$release "* ]] ||
			die "$module was not built for $release; remove it or build it again"
		cp "$module" "$top/modules/99-${module##*/}"
	fi
	# shellcheck disable=SC2086
	add_modules virtio_pci virtio_console 9pnet_virtio 9p overlay ${needs//,/ }
	write_settings >"$top/settings"
	(cd "$top" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initramfs.cpio"
}

# share TAG FOLDER [OPTIONS]
share() {
	qemu+=(-virtfs "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3-}")
}

# Before 8.1, QEMU's threads can go on running code that another has patched.
# The kernel then dies on a stale int3, whenever a static key has changed.
tcg_threads() {
	local found

	found=$(qemu-system-x86_64 --version | sed -nE '1s/.* version ([0-9.]+).*/\1/p')
	if printf '8.1\n%s\n' "$found" | sort -VC; then
		echo multi
	else
		echo single
	fi
}

# Each CPU is a socket: Linux warns if CPUs of different nodes share a cache.
describe_nodes() {
	local i

	qemu+=(-smp "$cpus,sockets=$cpus,cores=1,threads=1")
	for ((i = 0; i < nodes; i++)); do
		qemu+=(-object "memory-backend-ram,id=ram$i,size=$((memory / nodes))M"
		       -numa "node,nodeid=$i,memdev=ram$i")
	done
	for ((i = 0; i < cpus; i++)); do
		qemu+=(-numa "cpu,node-id=$((i % nodes)),socket-id=$i")
	done
}

# Output goes to files, without ioeventfd: QEMU has then stored each write by
# the time it returns in the guest, and a slow reader cannot lose the end.
describe_machine() {
	local port

	qemu=(qemu-system-x86_64 -nodefaults -no-user-config -display none -nic none
	      -M "q35,sata=off,smbus=off,smm=off" -m "$memory"
	      -no-reboot -kernel "$linux/kernel"
	      -initrd "$work/initramfs.cpio" -serial "file:$work/console"
	      -append "console=ttyS0 loglevel=5 panic=-1 oops=panic reboot=t ${fast_boot[*]} $append"
	      -device "virtio-serial-pci,ioeventfd=off,max_ports=4")
	if ((nodes > 1)); then
		describe_nodes
	else
		qemu+=(-smp "$cpus")
	fi
	if grep -qwE 'vmx|svm' /proc/cpuinfo && (: <>/dev/kvm) 2>/dev/null; then
		qemu+=(-accel kvm -cpu host)
	elif [[ -n $icount ]]; then
		# The guest's clock slows down to the emulator's pace, whatever else
		# runs here. The debug kernel needs that to keep a lab's time-outs.
		qemu+=(-accel "tcg,thread=single" -icount shift=0 -cpu "Nehalem,+rdrand")
	else
		qemu+=(-accel "tcg,thread=$(tcg_threads)" -cpu "Nehalem,+rdrand")
	fi
	for port in stdout stderr status; do
		: >"$work/$port"
		qemu+=(-chardev "file,id=$port,path=${work//,/,,}/$port"
		       -device "virtserialport,chardev=$port,name=$port")
	done
	share root / ,readonly=on
	share tmp /tmp
	[[ -z $shared_folder ]] || share cwd "$shared_folder"
}

fail_with_log() {
	{
		tail -n 300 "$work/qemu" "$work/console"
		echo "==> all faults in the console's log <=="
		grep -aE "$trouble" "$work/console"
	} 2>/dev/null | tr -d '\r' >&2 || true
	die "$1"
}

boot() {
	local status=0

	# The death signal ends QEMU even if this script is killed outright.
	setpriv --pdeathsig TERM timeout --foreground -k 5 "$limit" "${qemu[@]}" \
		&>"$work/qemu" &
	guest=$!
	tail -c +1 -f -s 0.05 --pid $guest "$work/stdout" &
	tail -c +1 -f -s 0.05 --pid $guest "$work/stderr" >&2 &
	wait $guest || status=$?
	guest=
	wait

	[[ $status != 124 ]] || fail_with_log "the command did not end within $limit s"
	[[ $status == 0 ]] || fail_with_log "QEMU failed with status $status"
	[[ -s $work/status ]] || fail_with_log "the guest died before the command ended"
	! grep -aEq "$trouble" "$work/console" || fail_with_log "the guest's kernel logged a fault"
	return "$(<"$work/status")"
}

clean_up() {
	if [[ -n $guest ]]; then
		kill "$guest" 2>/dev/null || true
		wait
	fi
	rm -rf "$work"
}

fast_boot=(mitigations=off cryptomgr.notests no_timer_check tsc=reliable nowatchdog
	   random.trust_cpu=on i8042.nokbd i8042.noaux audit=0)

parse_options "$@"
PATH=$PATH:/usr/sbin:/sbin
check_tools
# In MiB. KASAN and kmemleak take much of it.
memory=2048
[[ $version != debug ]] || memory=4096
linux=$("$here/kernel.sh" "$version")
release=$(<"$linux/release")

guest='' module='' caller_umask=$(umask)
work=$(mktemp -d)
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

shared_folder=$(pwd -P)
case $shared_folder/ in
// | /tmp/* | /proc/* | /sys/* | /dev/ | /run/) shared_folder= ;;
esac

[[ -z $with_module ]] || find_module
umask 022
make_initramfs
umask "$caller_umask"
describe_machine
boot
