#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=dash
#
# Process 1 of the guest that guest.sh boots. Any failure here ends it, which
# the kernel answers with a panic that guest.sh reports.
set -e

# mount_host TAG FOLDER OPTIONS
mount_host() {
	mkdir -p "$2"
	mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "$2"
}

mount_own() {
	mount -t proc proc /root/proc
	mount -t sysfs sysfs /root/sys
	mount -t bpf bpf /root/sys/fs/bpf
	mount -t cgroup2 cgroup2 /root/sys/fs/cgroup
	mount -t debugfs debugfs /root/sys/kernel/debug
	mount -t tracefs tracefs /root/sys/kernel/tracing
	mount -t tmpfs -o mode=755 run /root/run
	mount -t devtmpfs dev /root/dev
	mkdir /root/dev/pts
	mkdir -m 1777 /root/dev/shm /root/run/tmp /root/run/lock
	mount -t devpts -o ptmxmode=666 devpts /root/dev/pts
	ln -s /proc/self/fd /root/dev/fd
	ln -s fd/0 /root/dev/stdin
	ln -s fd/1 /root/dev/stdout
	ln -s fd/2 /root/dev/stderr
}

# The host's root, with the guest's /lib/modules laid over it.
make_root() {
	for module in /modules/*; do
		[ ! -e "$module" ] || insmod "$module"
	done
	mount_host root /host ro,cache=loose
	# switch_root empties the initramfs, so the layer must leave it.
	mkdir /layer
	mount -t tmpfs -o mode=755 layer /layer
	cp -a /over/. /layer
	mount -t overlay -o lowerdir=/layer:/host root /root
	mount_own
	mount_host tmp /root/tmp cache=mmap
	[ -z "$shared_folder" ] || mount_host cwd "/root$shared_folder" cache=mmap
	mkdir /root/run/guest
	cp /bin/busybox /init /settings /root/run/guest
}

# The ports appear some time after their driver has loaded.
find_port() {
	for _ in $(seq 600); do
		name=$(grep -lx "$1" /sys/class/virtio-ports/*/name 2>/dev/null) && break
		sleep 0.05
	done
	name=${name%/name}
	echo "/dev/${name##*/}"
}

# A port opens only once, so the command gets pipes, which /dev/stdout needs.
relay() {
	mkfifo -m 666 "/run/guest/$1"
	port=$(find_port "$1")
	cat "/run/guest/$1" >"$port" &
}

# guest.sh looks for these in the console's log.
warn() {
	echo "<4>WARNING: $*" >/dev/kmsg
}

# kmemleak reports what is five seconds old, and the same in two scans.
find_leaks() {
	sleep 5
	echo scan >"$kmemleak"
	echo scan >"$kmemleak"
	leaks=$(head -n 150 "$kmemleak")
	[ -n "$leaks" ] || return 0
	echo "$leaks" >/dev/console
	warn "kmemleak has found leaks"
	echo clear >"$kmemleak"
}

unload() {
	for _ in $(seq 120); do
		[ -e /sys/module/ina ] || return 0
		rmmod ina 2>/dev/null || sleep 1
	done
	warn "ina.ko is still in use after two minutes"
}

# While the module is loaded, stacks have its names. Once it has gone, what
# only it pointed to shows too. kmemleak does not follow pinned pages.
check_memory() {
	find_leaks
	if [ -e /sys/module/ina ]; then
		unload
		find_leaks
	fi
	awk '/^nr_foll_pin_acquired/ { left += $2 } /^nr_foll_pin_released/ { left -= $2 }
	     END { exit left != 0 }' /proc/vmstat || warn "pages are still pinned"
}

run() {
	hostname "$host_name"
	ip link set lo up
	relay stdout
	relay stderr
	mkdir /sys/fs/cgroup/command
	status=0
	(
		echo 0 >/sys/fs/cgroup/command/cgroup.procs
		exec </dev/null >/run/guest/stdout 2>/run/guest/stderr
		start_command
	) || status=$?
	# What the command left running would hold the pipes open.
	echo 1 >/sys/fs/cgroup/command/cgroup.kill
	wait
	[ ! -e "$kmemleak" ] || check_memory
	sync
	echo "$status" >"$(find_port status)"
	reboot -f
}

shared_folder='' host_name='' kmemleak=/sys/kernel/debug/kmemleak
# The kernel passes on the words of its command line that it does not know.
if [ "$*" != run ]; then
	# busybox finds its other commands through /proc/self/exe.
	/bin/busybox mount -t proc proc /proc
	# shellcheck source=/dev/null
	. /settings
	make_root
	exec switch_root /root /run/guest/busybox sh /run/guest/init run
fi
# shellcheck source=/dev/null
. /run/guest/settings
run
