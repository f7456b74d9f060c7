# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

KMOD := $(O)/selftests/kmod
KMOD_TESTS := $(patsubst %.c,$(O)/%,$(wildcard selftests/kmod/*_test.c)) $(KMOD)/scribbler
kmod_objects = $(call objects,$(1:%=selftests/kmod/%.c))

TEST_TARGETS += $(KMOD_TESTS) $(KMOD)/generated/made

$(KMOD_TESTS): $(O)/%: $(O)/obj/%.o $(call kmod_objects,job module genl traffic) $(call parts)
	$(call link,-lmnl -lm)

$(KMOD)/alloc_test: $(call kmod_objects,inject)
$(KMOD)/floats_test: $(call objects,selftests/lib/floats_oracle.c)
$(KMOD)/owner_test: $(call parts,lib)
$(KMOD)/random_test: $(call kmod_objects,random_socket random_netlink)

# Made here because Python is slow in a guest. The folder holds nothing else if
# the generator cannot run.
$(KMOD)/generated/made: docs/netlink/ina.yaml selftests/kmod/generate.sh
	$(call say,YNL)
	@rm -rf $(@D) && mkdir -p $(@D)
	$(Q)selftests/kmod/generate.sh $(@D) || test $$? = 4
	@touch $@

# The module's suites on the debug kernel, with STRESS times CI's rounds.
STRESS ?= 10
SEED ?= 1

.PHONY: check-debug
check-debug:
	@scripts/deps.sh --try debug
	@$(MAKE) --no-print-directory $(JOBS) tests $(O)/kmod/debug/ina.ko
	@selftests/kmod/debug_boots.sh
	@INA_STRESS=$(STRESS) INA_SEED=$(SEED) selftests/run.sh --kernel debug $(or $(SUITES),kmod bpf)
	@scripts/guest.sh --kernel debug --cpus 1 --icount -- selftests/soak/soak.sh 20 $(SEED)
