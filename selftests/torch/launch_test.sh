#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina_torch as it is installed and launched: by pip, by torchrun and in the lab.
# shellcheck disable=SC2016,SC2317

# shellcheck source=selftests/torch/common.sh
. "$(dirname "$0")/common.sh"

# Port 0 lets each job find a free one. On Python 3.11, release 1.13 cannot parse
# its own defaults for --redirects and --tee.
torchrun() {
	timeout 250 "$python" -m torch.distributed.run --nproc_per_node 2 --monitor_interval 1 \
		--rdzv_backend c10d --rdzv_endpoint 127.0.0.1:0 --redirects 1 --tee 1 "$@"
}

installed_by_pip() {
	need_module torch pip setuptools
	mkdir "$TMP/userspace"
	cp -r "$INA_SOURCE/userspace/torch" "$TMP/userspace"
	unset PYTHONPATH INA_LIBRARY
	"$python" -m pip install -q --no-index --no-build-isolation --no-deps \
		--target "$TMP/site" "$TMP/userspace/torch"
	rm -r "$TMP/userspace"
	[[ -e $TMP/site/ina_torch/py.typed ]]
	cd "$TMP/site"
	"$python" -c 'import ina_torch, torch.distributed as dist
dist.init_process_group("ina", store=dist.HashStore(), rank=0, world_size=1)
dist.barrier()'
}

two_jobs_on_one_host() {
	local first

	need_module torch
	torchrun --rdzv_id 1 "$here/launched.py" two_jobs "$TMP" 1 >"$TMP/first" 2>&1 &
	first=$!
	expect_status 0 torchrun --rdzv_id 2 "$here/launched.py" two_jobs "$TMP" 2
	wait "$first" || fail "$(cat "$TMP/first")"
	expect_match 'job 1 is done' "$TMP/first"
	expect_match 'job 2 is done' "$TMP/stdout"
}

elastic_restart() {
	need_module torch
	expect_status 0 torchrun --max_restarts 1 "$here/launched.py" restart
	expect_match 'attempt 1 is done' "$TMP/stdout"
}

# A torchrun on each host, none of which can see that another's worker has died.
static_restart() {
	need_root
	need_command nft
	need_module torch
	unset GLOO_SOCKET_IFNAME
	expect_status 0 timeout 250 ina lab run --ranks 2 --engine user -- \
		"$python" -m torch.distributed.run --max_restarts 1 --monitor_interval 0.2 \
		"$here/launched.py" restart
	[[ $(grep -c 'attempt 1 is done' "$TMP/stdout") == 2 ]]
}

digits_in_the_lab() {
	local lab=(timeout 250 ina lab run --ranks 4 --engine user)

	need_root
	need_command jq nft
	need_module torch sklearn
	"${lab[@]}" -- "$python" "$here/launched.py" digits gloo 32 16 >"$TMP/runs"
	"${lab[@]}" --loss 1% -- "$python" "$here/launched.py" digits 32 >>"$TMP/runs"
	cat "$TMP/runs"
	jq -se '. as [$gloo, $ina, $ina16, $lossy] | $gloo.accuracy > 0.95 and
		all($ina, $ina16; (.accuracy - $gloo.accuracy | fabs) <= 0.005 and .merged > 0) and
		$ina16.bytes < 0.6 * $ina.bytes and
		$lossy.resent > 0 and $lossy.weights == $ina.weights' "$TMP/runs"
}

ktap_run installed_by_pip two_jobs_on_one_host elastic_restart static_restart digits_in_the_lab
