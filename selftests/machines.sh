# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# Network namespaces on one bridge, for tests that follow a guide. Source it after
# lib.sh. Machine N has 10.24.0.N, and the test itself 10.24.0.254.

# isolate FUNCTION: runs it in this script with a network, mounts and a process
# table of its own, so that all that it starts ends with it. The script must call
# resume_isolated before ktap_run.
isolate() {
	need_root
	need_command ip unshare
	grep -qw overlay /proc/filesystems || skip "needs overlayfs"
	# shellcheck disable=SC2154 # ktap_run sets it
	TMP=$TMP ktap_dir=$ktap_dir unshare --net --pid --mount-proc --kill-child "$0" --isolated "$1"
}

resume_isolated() {
	[[ ${1-} == --isolated ]] || return 0
	set -eE
	trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $?: $BASH_COMMAND" >&2' ERR
	"${@:2}"
	exit
}

start_network() {
	mount -t tmpfs -o mode=755 run /run
	ip -batch - <<-EOF
	link set lo up
	link add br0 up type bridge
	address add 10.24.0.254/24 dev br0
	EOF
}

# add_machine NAME N
add_machine() {
	ip -batch - <<-EOF
	netns add $1
	link add $1 up master br0 type veth peer eth0 netns $1
	EOF
	ip -n "$1" -batch - <<-EOF
	link set lo up
	link set eth0 up
	address add 10.24.0.$2/24 dev eth0
	EOF
}

# overlay FOLDER...: in a new mount namespace, keeps changes to them in a new /run.
overlay() {
	local folder

	mount -t tmpfs -o mode=755 run /run
	for folder; do
		mkdir -p "/run/overlay/$folder"/{upper,work}
		mount -t overlay overlay "/$folder" \
			-o "lowerdir=/$folder,upperdir=/run/overlay/$folder/upper,workdir=/run/overlay/$folder/work"
	done
}

# set_file PATH LINE...: for this mount namespace, also where PATH is a link.
set_file() {
	rm -f "$1"
	printf '%s\n' "${@:2}" >"$1"
}
