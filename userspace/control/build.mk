# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

# libina links rank/, which needs only libc.
CONTROL_RANK_SOURCES := $(call sources,userspace/control/rank)

$(call part,control,$(call sources,userspace/control))
