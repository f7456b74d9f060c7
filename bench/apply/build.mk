# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

# Prints the figures of docs/measurements/planners.md. APPLY_FLAGS: see bench/apply.sh --help.
.PHONY: bench-apply
bench-apply: all
	INA_BUILD=$(abspath $(O)) bench/apply.sh $(APPLY_FLAGS)
