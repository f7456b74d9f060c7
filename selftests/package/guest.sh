#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# deb_test.sh's part in the guest, which has the module that DKMS built. $1 has
# the packages' files. The second half runs the packaged unit under a systemd
# that knows no other service:
#
#	inad (host and switch) va 10.9.0.1 ---- 10.9.0.2 vb  ranks in a container

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

set -eE
trap 'echo "line $LINENO failed: $BASH_COMMAND"' ERR
[[ -n ${INA_GUEST-} ]] || { echo "this runs only in the guest" >&2; exit 2; }
root=$1 TMP=/run/tmp ktap_dir=/run/tmp

# Users other than root may be unable to reach the build.
cp "$INA_BUILD/selftests/lib/sum_rank" /run/sum_rank

sum_in_the_lab() {
	INA_REQUIRE=module,fast-path,switch "$root/usr/bin/ina" lab run --ranks 2 --engine module \
		-- /run/sum_rank --count 200000 >"$TMP/ranks"
	expect_match '^rank=0 .* wrong=0 .* same=1 .* merged=[1-9].* sent_xdp=[1-9]' "$TMP/ranks"
}

configure() {
	mount -t overlay -o "lowerdir=$root/usr:/usr" overlay /usr
	cp -r "$root/etc" /run/etc
	mount -t overlay -o lowerdir=/run/etc:/etc overlay /etc
	mount --bind /run/etc/ina /etc/ina
	(umask 077; head -c 32 /dev/urandom >/etc/ina/cluster.key)
	printf '%s\n' "endpoint = 10.9.0.1" "interfaces = va" "[switch]" "mode = user" \
		>>/etc/ina/inad.conf

	ip netns add container
	ip link add va type veth peer vb netns container
	ip address add 10.9.0.1/24 dev va
	ip link set va up
	ip -n container address add 10.9.0.2/24 dev vb
	ip -n container link set vb up
	ip -n container link set lo up
	ip netns exec container ethtool -K vb gro on
}

start_systemd() {
	local target

	mkdir -p /run/units/inad.service.d
	cp "$root/lib/systemd/system/inad.service" /run/units
	printf '[Service]\nStandardOutput=append:/run/inad.log\n' >/run/units/inad.service.d/log.conf
	for target in default sysinit basic shutdown; do
		printf '[Unit]\nDefaultDependencies=no\n' >/run/units/$target.target
	done
	# shellcheck disable=SC2016
	container=test SYSTEMD_UNIT_PATH=/run/units SYSTEMD_GENERATOR_PATH=/none \
		SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/none \
		unshare --pid --cgroup --fork --mount-proc sh -c '
		mount -t tmpfs tmp /tmp && mount -t tmpfs tmp /var/tmp &&
		umount /sys/fs/cgroup && mount -t cgroup2 cgroup2 /sys/fs/cgroup &&
		cd / && exec /lib/systemd/systemd --log-target=console' &>/run/systemd.log &
	wait_until 60 test -S /run/systemd/private
	manager=$(pgrep -P $!)
}

control() {
	nsenter --all --target "$manager" timeout 120 systemctl "$@"
}

# logged TIMES REGEX
logged() {
	(($(grep -cE "$2" /run/inad.log) >= $1))
}

# One unprivileged rank beside inad, with the owner $1, and one in the container.
sum_as_nobody() {
	local -x INA_WORLD_SIZE=2 INA_ROOT=10.9.0.1 INA_JOB=1 INA_TIMEOUT=60
	local run=(setpriv --reuid 65534 --regid 65534 --clear-groups /run/sum_rank --count 100000)

	INA_RANK=1 INA_REQUIRE=switch ip netns exec container "${run[@]}" >/dev/null &
	INA_RANK=0 INA_ENGINE=$1 INA_REQUIRE=fast-path,switch "${run[@]}" >"$TMP/ranks"
	wait $!
	expect_match ' wrong=0 .* fast_path=1 .* merged=[1-9]' "$TMP/ranks"
}

# systemd drops, without a word, protections that it cannot set up.
expect_a_sandbox() {
	local daemon

	daemon=$(pgrep -P "$manager" -x inad)
	expect_match '^Seccomp:\s+2' "/proc/$daemon/status"
	expect_match '^CapEff:\s+000000c000201000' "/proc/$daemon/status"
	expect_status 1 nsenter --mount --target "$daemon" touch /etc/ina/inad.conf
	expect_status 1 nsenter --mount --target "$daemon" mkdir /sys/fs/bpf/other
}

serve_under_systemd() {
	configure
	start_systemd
	control start inad
	wait_until 120 logged 1 '\bready\b'
	expect_a_sandbox
	sum_as_nobody module

	control reload inad
	wait_until 20 logged 1 reloaded
	echo "nonsense" >>/etc/ina/inad.conf
	expect_status 1 control reload inad
	control is-active inad
	sed -i '$d' /etc/ina/inad.conf

	control kill --signal KILL inad
	wait_until 120 logged 2 '\bready\b'
	expect_match 'took over what is pinned' /run/inad.log
	sum_as_nobody user
	control stop inad
	[[ -d /run/ina ]]
}

sum_in_the_lab
echo "lab: done"
[[ -x /lib/systemd/systemd ]] || exit 0
trap 'tail -n 30 /run/*.log' EXIT
serve_under_systemd
trap - EXIT
echo "unit: done"
