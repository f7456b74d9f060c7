#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# This build works with released peers: each case plays a dialogue of wire/.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/abi/common.sh
. "$(dirname "$0")/common.sh"

play() {
	need_network
	cd "$TMP"
	make_key
	printf '%s\n' version=1 key_file=key socket=agent state_dir=state | tee host.conf >switch.conf
	printf '%s\n' '[host]' endpoint=127.0.0.1 fast_path=off '[jobs]' weight=300 >>host.conf
	printf '%s\n' '[switch]' mode=user >>switch.conf
	env -i PATH="$PATH" INA_WORLD_SIZE=2 INA_ROOT=127.0.0.1:23100 INA_JOB=7 INA_KEY=released \
		INA_MTU=576 INA_SHM=off INA_ENGINE=user INA_AGENT=none \
		"${python[@]}" "$here/peer.py" "$here/wire/$1"
}

libina_runs_a_job_with_a_released_root() { play member; }
libina_understands_a_refusal() { play refused; }
libina_is_the_root_of_a_released_rank_and_inad() { play root; }
libina_joins_by_an_exchange() { play exchange; }
inad_serves_a_released_engine_and_joins_a_released_switch() { play host; }
inad_is_the_switch_of_released_hosts() { play switch; }

ktap_run \
	libina_runs_a_job_with_a_released_root \
	libina_understands_a_refusal \
	libina_is_the_root_of_a_released_rank_and_inad \
	libina_joins_by_an_exchange \
	inad_serves_a_released_engine_and_joins_a_released_switch \
	inad_is_the_switch_of_released_hosts
