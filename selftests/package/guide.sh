#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# deb_test.sh's part that follows docs/guides/first-cluster.md as written, on six machines
# that are namespaces. $PACKAGES is the folder of the packages. No systemd runs in
# them, so a script starts the unit's command; guest.sh tests the unit itself.
# shellcheck disable=SC2317 # ktap_run and isolate call them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/machines.sh
. "$(dirname "$0")/../machines.sh"

machines=(host{0..3} spare{0,1})

keys=$(guide_block cluster-keys)
setup=$(guide_block cluster-setup)
job=$(guide_block cluster-job)

# What the guide takes for granted: Debian, root, and names.
boot() {
	hostname "$1"
	overlay etc usr var
	mount -t bpf bpf /sys/fs/bpf
	set_file /etc/nsswitch.conf 'passwd: files' 'group: files' 'hosts: files'
	set_file /etc/hosts '127.0.0.1 localhost' '10.24.0.1 host0' \
		'10.24.0.5 ina-endpoints' '10.24.0.6 ina-endpoints'
	# Without package lists or an index of manuals to read, apt is quick.
	mount -t tmpfs lists /var/lib/apt/lists
	rm -f /var/lib/man-db/auto-update
	# shellcheck disable=SC2016 # these scripts expand them
	{
		set_file /usr/local/bin/sudo '#!/bin/sh' 'exec "$@"'
		set_file /usr/local/bin/systemctl '#!/bin/sh' \
			'[ "$*" = "restart inad" ] || exec /bin/systemctl --root=/ "$@"' \
			'sh -c "$(sed -n s/^ExecStart=//p /lib/systemd/system/inad.service)" >/run/inad.log 2>&1 &'
	}
	chmod +x /usr/local/bin/{sudo,systemctl}
}

type_in() {
	env -i PATH=/usr/local/bin:/usr/bin:/usr/sbin HOME=/run bash -ec "$1"
}

# all_have SUFFIX MACHINE...
all_have() {
	local name

	for name in "${@:2}"; do
		[[ ! -e $TMP/$name.failed ]] || fail "$name has failed"
		[[ -e $TMP/$name.$1 ]] || return 1
	done
}

machine() {
	trap 'touch "$TMP/$(hostname).failed"' EXIT
	boot "$1"
	type_in "$setup"
	[[ -L /etc/systemd/system/multi-user.target.wants/inad.service ]]
	cp /etc/ina/inad.conf "$TMP/$1.conf"
	wait_until 120 all_have conf "${machines[@]}"
	[[ $1 != host* ]] || type_in "$job"
	touch "$TMP/$1.done"
	wait_until 120 all_have 'done' "${machines[@]}"
	/usr/bin/ina switch --json >"$TMP/$1.json"
	trap - EXIT
}

cluster() {
	local name number=0 pids=()

	cd "$TMP"
	trap '(($? == 0)) || tail -n 12 ./*.log' EXIT
	cp "$PACKAGES"/ina-tools_*.deb .
	type_in "$keys"
	start_network
	for name in "${machines[@]}"; do
		add_machine "$name" $((++number))
		ip netns exec "$name" unshare --uts "$self" --isolated machine "$name" &>"$name.log" &
		pids+=($!)
	done
	for number in "${pids[@]}"; do
		wait "$number"
	done
}

four_hosts_and_two_endpoints() {
	local name

	need_command apt jq /bin/systemctl
	(($(printf '%s\n' "$setup" "$job" | wc -l) <= 3))
	isolate cluster
	cd "$TMP"
	expect_match '^inad is running$' host3.log
	expect_match 'endpoint 10.24.0.5:23000 is in use' host0.log
	expect_match 'endpoint 10.24.0.6:23000 is in use' host0.log
	expect_match '[1-9][0-9.]*% of [0-9]+ fragments merged' host0.log
	for name in "${machines[@]}"; do
		cmp host0.conf "$name.conf"
		cp "$name.json" stdout
		holds '[.endpoints[].address] == ["10.24.0.5", "10.24.0.6"]'
		holds "(.switch.counters.merged > 0) == (\"$name\" | startswith(\"spare\"))"
	done
}

self=$(realpath "$0")
resume_isolated "$@"
ktap_run four_hosts_and_two_endpoints
