# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

SIM_SOURCES := $(wildcard userspace/tools/sim/*.c) $(MATH_SOURCES)
