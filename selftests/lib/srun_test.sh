#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# A libina program under a real srun, with nothing but Slurm's own variables.
# shellcheck disable=SC2317 # the cases are called by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/slurm.sh
. "$INA_SOURCE/selftests/slurm.sh"

srun_forms_a_job() {
	need_command srun
	slurm_start 'n07 CPUs=2 RealMemory=100' 'n08 CPUs=2 RealMemory=100'
	# Rank 0's host is found by its name in Slurm's list, n[07-08].
	{ cat /etc/hosts; echo 127.0.0.1 n07 n08; } >"$TMP/hosts"
	slurm mount --bind "$TMP/hosts" /etc/hosts
	unset "${!INA_@}" RANK WORLD_SIZE MASTER_ADDR 2>/dev/null
	expect_status 0 slurm srun -N2 -n4 --label env INA_LOG=info INA_AGENT=/dev/null/none \
		INA_TIMEOUT=60 "$sum_rank" --count 10000
	expect_match '^0: ina: job [0-9]+, 4 ranks' "$TMP/stderr"
	[[ $(grep -c '^[0-3]: .* same=1' "$TMP/stdout") == 4 ]] || fail "$(<"$TMP/stdout")"

	# A heterogeneous step has the same list, but here rank 0 is on n08.
	{ cat /etc/hosts; echo 127.0.0.1 n08; } >"$TMP/hosts"
	expect_status 0 slurm srun --label -w n08 -n2 : -w n07 -n1 env INA_AGENT=/dev/null/none \
		INA_TIMEOUT=60 "$sum_rank" --count 10000
	[[ $(grep -c '^[0-2]: .* same=1' "$TMP/stdout") == 3 ]] || fail "$(<"$TMP/stdout")"
}

sum_rank=$INA_BUILD/selftests/lib/sum_rank
ktap_run srun_forms_a_job
