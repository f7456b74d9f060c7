#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# A tour of ina in four parts, with as much of it as this machine allows.
set -euo pipefail

here=$(dirname "$0")
build=${INA_BUILD:-$PWD/build}
ina=$build/bin/ina
ranks=4

usage() {
	cat <<-EOF
	usage: demo.sh MAKE-COMMAND...

	make demo runs this. It builds with the command, into \$INA_BUILD, then trains
	a model, compares ina with Open MPI, sums in XDP and sums through the module.
	EOF
}

die() {
	echo "demo: $*" >&2
	exit 1
}

heading() {
	if [[ -t 1 && ${TERM:-dumb} != dumb ]]; then
		printf '\n\e[1m%s\e[0m\n' "$1"
	else
		printf '\n%s\n' "$1"
	fi
	echo "${1//?/-}"
}

indent() {
	local line

	while IFS= read -r line; do
		printf '    %s\n' "$line"
	done
}

leave_out() {
	echo "Left out: $1." | fold -s -w 80
	whole=
}

# show SECONDS COMMAND... prints a command as one would type it, and runs it.
show() {
	local limit=$1 word typed=

	shift
	for word in "${@//"$PWD/"/}"; do
		[[ $word != *' '* ]] || word="'$word'"
		typed+=" $word"
	done
	printf '\n  $%s\n' "$typed"
	timeout --foreground -k 5 "$limit" "$@" </dev/null 2>&1 | tee "$work/shown" | indent ||
		die "that failed, or did not end within $limit s"
}

# shown REGEX WHAT: the last command's counters prove that WHAT was at work.
shown() {
	grep -Eq "$1" "$work/shown" || die "the counters do not show $2 at work"
}

shown_xdp_and_switch() {
	shown ' [1-9][0-9.]*% of [0-9]+ packets sent from XDP' "the hosts' XDP"
	shown ' [1-9][0-9.]*% of [0-9]+ fragments merged' "the switch"
}

quietly() {
	"$@" &>"$work/log" && return
	tail -n 30 "$work/log" >&2
	die "the build failed"
}

# Sets $no_lab to why the lab cannot run, if it cannot.
try_lab() {
	no_lab=
	if [[ $EUID != 0 ]]; then
		no_lab="the lab needs root; try sudo make demo"
	elif [[ ! -x $ina || ! -x $build/bin/inad ]]; then
		no_lab="the lab needs libraries that are missing; see make deps"
	elif ! INA_REQUIRE=switch INA_TIMEOUT=10 timeout --foreground -k 5 30 \
		"$ina" lab run --ranks 2 -- "$build/examples/allreduce" </dev/null &>"$work/log"; then
		no_lab="the lab does not work here"
		echo "The lab does not work here, so the demo runs on loopback. It said:"
		head -n 4 "$work/log" | indent
	fi
}

# Our ports are away from the usual range, where a real inad may be at work.
choose_ports() {
	first_port=$((24000 + RANDOM % 200 * 32)) last_port=$((first_port + 31))
}

start_switch() {
	local end=$((SECONDS + 10))

	head -c 32 /dev/urandom >"$work/key"
	chmod 600 "$work/key"
	cat >"$work/inad.conf" <<-EOF
	version = 1
	key_file = $work/key
	socket = $work/inad.sock
	ports = $first_port-$last_port
	[host]
	endpoint = 127.0.0.1
	fast_path = off
	[switch]
	mode = user
	EOF
	: >"$work/inad.log"
	"$build/bin/inad" --config "$work/inad.conf" 2>>"$work/inad.log" &
	daemon=$!
	until grep -qw ready "$work/inad.log"; do
		kill -0 "$daemon" 2>/dev/null && ((SECONDS < end)) || return 1
		sleep 0.05
	done
}

on_loopback() {
	local rank pid pids=() status=0 key=$RANDOM$RANDOM$RANDOM$RANDOM

	for ((rank = 0; rank < ranks; rank++)); do
		INA_RANK=$rank INA_WORLD_SIZE=$ranks INA_ROOT=127.0.0.1:$((first_port + 2)) \
			INA_SHM=off \
			INA_KEY=$key INA_AGENT=$work/inad.sock INA_TIMEOUT=20 \
			INA_TUNE=port_min=$first_port,port_max=$last_port \
			timeout --foreground -k 5 60 "$1" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid" || status=1
	done
	return $status
}

show_on_loopback() {
	printf '\n  %s, once for each rank\n' "${1#"$PWD/"}"
	on_loopback "$1" 2>&1 | indent || die "that failed"
}

train_on_loopback() {
	echo "They run on loopback, with libina's engine as the owner of each flow."
	leave_out "the network of namespaces, as $no_lab"
	choose_ports
	if [[ ! -x $build/bin/inad ]]; then
		leave_out "merging, as inad needs libraries that are missing; see make deps"
	elif start_switch; then
		echo "inad's switch adds their floats."
	else
		leave_out "merging, as inad did not start: $(tail -n 1 "$work/inad.log")"
	fi
	INA_ENGINE=user show_on_loopback "$build/examples/train"
}

train() {
	heading "1. Training a model"
	echo "$ranks ranks train a small neural network, and average its gradients at each step."
	if [[ -n $no_lab ]]; then
		train_on_loopback
		return
	fi
	echo "Each has a network namespace, and inad's switch between them does the adding."
	echo "The gradients travel as float32, in blocks, and the switch answers all ranks."
	INA_REQUIRE=switch \
		show 60 "$ina" lab run --ranks $ranks --engine user -- "$build/examples/train"
}

compare() {
	heading "2. Speed beside Open MPI"
	if [[ -n $no_lab ]]; then
		leave_out "this part, as $no_lab"
	elif [[ ! -x $build/bench/mpi-bench ]] || ! command -v mpirun >/dev/null; then
		leave_out "this part, as Open MPI is missing; see make deps"
	else
		echo "Both sum the same floats over the same links, emulated on this one machine."
		echo "A ring sends each byte nearly twice. Through a switch, ina sends it once."
		show 90 "$build/bench/compare" --quick --against mpi
	fi
}

# Sets $no_xdp to why XDP cannot be shown, if it cannot.
try_xdp() {
	no_xdp=$no_lab
	[[ -n $no_xdp ]] || timeout --foreground -k 5 60 "$ina" lab run --ranks 1 --switch xdp -- true \
		</dev/null &>"$work/log" || no_xdp="XDP does not work here: $(tail -n 1 "$work/log")"
}

xdp() {
	heading "3. The fast path and the switch in XDP"
	try_xdp
	if [[ -n $no_xdp ]]; then
		leave_out "this part, as $no_xdp"
		return
	fi
	echo "On each host, XDP turns a result into the next fragment without a system call."
	echo "On the switch, XDP adds the integers."
	show 60 env INA_LOG=info "$ina" lab run --ranks $ranks --engine user --fast-path on \
		--switch xdp --rate 1gbit -- sh -c "$ina bench -d int32 -b 4M -e 4M -n 5 -w 1 &&
      if [ \$INA_RANK = 0 ]; then grep merged \$INA_LAB/switch0/inad.log; fi"
	shown_xdp_and_switch
	shown 'merged in XDP' "the switch's XDP"
}

module_at_hand() {
	[[ -d /sys/kernel/ina ]] || { [[ -e /proc/modules ]] && modprobe -qn ina; }
}

# Sets $no_guest to why no guest can be booted, if none can.
prepare_guest() {
	local tool

	no_guest=
	[[ $(uname -m) == x86_64 ]] || no_guest="a guest needs an x86-64 machine"
	for tool in qemu-system-x86_64 busybox cpio modprobe pahole xz; do
		command -v $tool >/dev/null || no_guest="a guest needs $tool; see make deps"
	done
	[[ -z $no_guest ]] || return 0
	echo "ina.ko is not installed, so it is built for Debian's kernel and run in QEMU."
	if "$here/kernel.sh" 6.12 &>"$work/log"; then
		quietly "${make[@]}" O="$build" "$build/kmod/6.12/ina.ko"
	else
		no_guest="a guest's kernel cannot be fetched: $(tail -n 1 "$work/log")"
	fi
}

sockets() {
	heading "4. The kernel module"
	echo "With ina.ko, a rank needs no library: socket(), connect(), send() and recv()."
	if [[ -n $no_lab && -d /sys/kernel/ina ]]; then
		show_on_loopback "$build/examples/socket"
		return
	elif [[ -n $no_lab ]]; then
		leave_out "this part, as ina.ko is not loaded and $no_lab"
		return
	fi
	no_guest=
	module_at_hand || prepare_guest
	if [[ -n $no_guest ]]; then
		leave_out "this part, as ina.ko is not installed and $no_guest"
		return
	fi
	echo "Then libina sums through the module, which shares its flows with XDP."
	show 300 env INA_LOG=info "$ina" lab run --ranks 2 --engine module --fast-path on -- \
		sh -c "$build/examples/socket && $ina bench -b 1M -e 1M -n 2 -w 1"
	shown 'owner module' "the module"
	[[ -n $no_xdp ]] || shown_xdp_and_switch
}

clean_up() {
	if [[ -n $daemon ]]; then
		kill "$daemon" 2>/dev/null || true
		wait "$daemon" || true
	fi
	rm -rf "$work"
}

case ${1-} in
-h | --help) usage; exit 0 ;;
'' | -*) usage >&2; exit 2 ;;
esac
make=("$@") daemon='' whole=y
PATH=$PATH:/usr/sbin:/sbin
unset INA_ENGINE INA_FLOATS INA_IFNAME INA_JOB INA_LOG INA_MTU INA_PRECISION INA_REQUIRE INA_TUNE
work=$(mktemp -d)
trap clean_up EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

read -r compiler _ <<<"${CC:-cc}"
command -v "$compiler" >/dev/null || die "there is no C compiler; install gcc and libc6-dev"
echo "Building ina in ${build#"$PWD/"} ..."
quietly "${make[@]}" all
try_lab
train
compare
xdp
sockets

echo
echo "Done in $SECONDS s${whole:+, with nothing left out}. To go on, read README.md and examples/."
