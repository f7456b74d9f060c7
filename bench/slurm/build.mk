# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

# Runs ina plan's commands under Slurm. SLURM_FLAGS: see bench/slurm.sh --help.
.PHONY: bench-slurm
bench-slurm: all
	INA_BUILD=$(abspath $(O)) bench/slurm.sh $(SLURM_FLAGS)
