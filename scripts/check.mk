# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Tests and linters. See docs/reference/testing.md.

ifeq ($(origin CACHE),file)
CACHE := $(or $(INA_CACHE),$(CACHE))
endif
export INA_CACHE := $(abspath $(CACHE))

# What Debian ships only inside the kernel's source.
KERNEL_TOOLS := $(INA_CACHE)/linux-tools
KSELFTEST := $(KERNEL_TOOLS)/tools/testing/selftests

$(KSELFTEST)/kselftest_harness.h:
	$(Q)scripts/kernel.sh tools >/dev/null

SELFTEST_SOURCES := $(wildcard selftests/*.c selftests/*/*.c selftests/*/*/*.c)
SELFTEST_OBJECTS := $(SELFTEST_SOURCES:%.c=$(O)/tsan/%.o) \
	$(call objects,$(SELFTEST_SOURCES)) $(call sanitized,$(SELFTEST_SOURCES))
$(SELFTEST_OBJECTS): INA_CPPFLAGS += -isystem $(KSELFTEST)
# The harness defines its fixtures' functions without declaring them.
$(SELFTEST_OBJECTS): INA_CFLAGS += -Wno-missing-prototypes
$(SELFTEST_OBJECTS): | $(KSELFTEST)/kselftest_harness.h

export INA_BUILD := $(abspath $(O))
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
# After sudo make, the checkout's owner must still be able to build.
hand_back = trap '[ -z "$$SUDO_UID" ] || [ ! -d build ] || chown -Rh --reference=. build' EXIT;

.PHONY: deps check quick lint format
deps:
	@scripts/deps.sh

# A second make does the build, since what can be built depends on the packages
# found when make starts. It remakes everything, so that no warning goes unseen.
check:
	@scripts/deps.sh --try check
	@$(hand_back) $(MAKE) --no-print-directory $(JOBS) -B WERROR=1 tests guest-modules
	@$(hand_back) selftests/run.sh $(SUITES)

quick:
	@$(MAKE) --no-print-directory $(JOBS) $(filter $(O)/selftests/core/%,$(TEST_TARGETS))
	@selftests/run.sh core

lint: $(if $(FILES),,all)
	@scripts/lint.sh $(FILES)

format:
	@scripts/lint.sh --format $(FILES)
