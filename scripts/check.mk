# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Tests and linters. See docs/testing.md.

export INA_CACHE := $(abspath $(CACHE))

# What Debian ships only inside the kernel's source.
KERNEL_TOOLS := $(INA_CACHE)/linux-tools
KSELFTEST := $(KERNEL_TOOLS)/tools/testing/selftests

$(KSELFTEST)/kselftest_harness.h:
	$(Q)scripts/kernel.sh tools >/dev/null

SELFTEST_SOURCES := $(wildcard selftests/*.c selftests/*/*.c selftests/*/*/*.c)
SELFTEST_OBJECTS := $(call objects,$(SELFTEST_SOURCES)) $(call sanitized,$(SELFTEST_SOURCES))
$(SELFTEST_OBJECTS): INA_CPPFLAGS += -isystem $(KSELFTEST)
$(SELFTEST_OBJECTS): | $(KSELFTEST)/kselftest_harness.h
