# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The lines of include/core/ and core/ that the core suite runs.

.PHONY: coverage

# The harness ends each case with _exit(), which would write no counts.
$(O)/coverage/%.o: %.c | $(KSELFTEST)/kselftest_harness.h
	$(call compile,--coverage -O0 -D_exit=exit -isystem $(KSELFTEST) -Wno-missing-prototypes)

# An inline function that no test calls must count as well.
$(O)/coverage/all.o: $(wildcard include/core/*.h include/core/*/*.h include/core/*/*/*.h)
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(INA_CPPFLAGS) --coverage -O0 -fkeep-inline-functions $(^:%=-include %) \
		-c -o $@ -x c /dev/null

COVERED_TESTS := $(CORE_TESTS:$(O)/%=$(O)/coverage/%)
$(COVERED_TESTS): %: %.o $(CORE_TEST_HELPERS:%.c=$(O)/coverage/%.o) $(call parts,sim,coverage)
	$(call link,--coverage -lm)

coverage: $(O)/coverage/all.o $(COVERED_TESTS)
	@scripts/coverage.sh $(O)/coverage $(COVERED_TESTS)

-include $(shell find $(O)/coverage -name '*.d' 2>/dev/null)
