# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

# What the benchmarks that start other programs link.
$(call part,bench,$(call sources,bench/common))
