# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

# The base needs only libc: the core, the arithmetic that it calls, and util.
$(call part,base,$(call sources,core userspace/util) $(wildcard userspace/lib/math/isa*.c))
