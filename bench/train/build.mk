# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

PYTHON ?= /usr/bin/python3

# TRAIN_FLAGS: see bench/train/compare.py --help.
.PHONY: bench-train
bench-train: all
	@INA_BUILD=$(abspath $(O)) $(PYTHON) bench/train/compare.py $(TRAIN_FLAGS)
