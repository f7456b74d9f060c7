#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Several ranks on a host, and the launchers that start them.
# shellcheck disable=SC2317 # the cases are called by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

sent_by() {
	on "$1" cat /sys/class/net/eth0/statistics/tx_bytes
}

# sum_on HOST...: one rank on each. Sets $sent to host0's bytes, and $result.
sum_on() {
	local r=0 host

	sent=$(sent_by host0)
	for host; do
		INA_WORLD_SIZE=$# start_rank $((r++)) "$sum_rank" --count 250000 --repeat 1
	done
	INA_WORLD_SIZE=$# end_job
	sent=$(($(sent_by host0) - sent))
	result 0 hash
}

eight_ranks_put_one_contribution_on_the_wire() {
	local hosts=(host0 host1 host0 host0 host0 host2 host0 host0 host0 host0) shared

	lab --ranks 3 --fast-path off
	sum_on "${hosts[@]}"
	shared=$result
	note "8 ranks of 1000000 bytes each sent $sent bytes"
	((sent > 1000000 && sent < 3000000))
	expect_match 'shared memory; hosts: 3$' "$TMP/job.0.err"
	INA_SHM=off sum_on "${hosts[@]}"
	note "apart, they sent $sent bytes"
	((sent > 4000000))
	# Ranks that share memory are a group, so only fixed point has one set of bits.
	[[ $result != "$shared" ]]
	INA_FLOATS=fixed sum_on "${hosts[@]}"
	shared=$result
	INA_FLOATS=fixed INA_SHM=off sum_on "${hosts[@]}"
	[[ $result == "$shared" ]]
}

# shellcheck disable=SC2016 # the ranks' shells expand
ranks_fill_the_hosts_in_order() {
	need_root
	expect_status 0 ina lab run --ranks 4 --per-host 2 --switch none --fast-path off -- \
		sh -c 'echo "$INA_RANK/$INA_WORLD_SIZE $(basename "${INA_AGENT%/*}")"'
	[[ $(sort "$TMP/stdout" | xargs) == "0/4 host0 1/4 host0 2/4 host1 3/4 host1" ]]
	expect_status 2 ina lab run --ranks 5 --per-host 2 -- true
	expect_match 'no multiple of --per-host' "$TMP/stderr"
}

# shellcheck disable=SC2016
ranks_get_the_variables_of_torchrun() {
	need_root
	RANK=9 MASTER_ADDR=stale GLOO_SOCKET_IFNAME=lo expect_status 0 \
		ina lab run --ranks 4 --per-host 2 --jobs 2 --switch none --fast-path off -- sh -c \
		'echo $INA_JOB $RANK/$WORLD_SIZE $LOCAL_RANK/$LOCAL_WORLD_SIZE \
			$MASTER_ADDR:$MASTER_PORT $GLOO_SOCKET_IFNAME'
	expect_match '^1 1/4 1/2 10.23.0.1:29500 eth0$' "$TMP/stdout"
	expect_match '^2 2/4 0/2 10.23.0.3:29500 eth0$' "$TMP/stdout"
}

# launch LAUNCHER...: a libina program, on two hosts of two ranks.
launch() {
	need_root
	need_command "$1"
	expect_status 0 timeout $((patience * 5)) ina lab run --ranks 4 --per-host 2 \
		--switch none --fast-path off -- "$@" "$sum_rank" --count 10000
	[[ $(grep -c ' same=1' "$TMP/stdout") == 4 ]]
	expect_match 'shared memory; hosts: 2$' "$TMP/stderr"
}

mpirun_starts_ranks_across_the_hosts() {
	launch mpirun
}

torchrun_starts_ranks_across_the_hosts() {
	launch torchrun --no_python
}

# Rank 0's first address is on every host, and only host1 reaches its second.
the_root_is_an_address_that_all_reach() {
	local host

	need_command mpirun
	[[ -e $INA_BUILD/selftests/mpi/program ]] || skip "needs libopenmpi-dev"
	lab --ranks 3 --launcher mpirun --switch none --fast-path off
	for host in host0 host1 host2; do
		ip_on "$host" 'address add 172.17.0.1/32 dev lo'
	done
	ip_on host0 'address add 192.0.2.1/32 dev lo'
	ip_on host1 'route add 192.0.2.1 dev eth0'
	unset INA_ROOT
	expect_status 0 mpirun -x "LD_PRELOAD=$INA_BUILD/lib/libina-mpi.so" -x INA_MPI=always \
		--mca btl_tcp_if_include eth0 --mca oob_tcp_if_include eth0 \
		"$INA_BUILD/selftests/mpi/program" 1000
	expect_match 'by ina' "$TMP/stderr"
}

lab_run eight_ranks_put_one_contribution_on_the_wire ranks_fill_the_hosts_in_order \
	ranks_get_the_variables_of_torchrun mpirun_starts_ranks_across_the_hosts \
	torchrun_starts_ranks_across_the_hosts the_root_is_an_address_that_all_reach
