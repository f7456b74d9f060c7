# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ABI := $(O)/selftests/abi
ABI_TOOLS := $(addprefix $(ABI)/,rank spy_options.so spy_variables.so)
TEST_TARGETS += $(ABI_TOOLS)

$(ABI)/rank: $(call objects,selftests/abi/rank.c) $(O)/lib/libina.so
	$(call link,-L$(O)/lib -lina -Xlinker -rpath='$$ORIGIN/../../lib')

$(ABI)/spy_%.so: $(call objects,selftests/abi/spy_%.c)
	$(call link,-shared)

ifeq ($(INAD_MISSING),)
ABI_TOOLS += $(ABI)/settings_test $(O)/selftests/inad/request
TEST_TARGETS += $(ABI)/settings_test
endif

# From an archive, the linker takes only what the two readers need.
$(ABI)/readers.a: $(call objects,$(filter-out %/main.c,$(INAD_SOURCES)) $(SIM_SOURCES) \
		$(wildcard userspace/tools/sim/front/*.c userspace/tools/draw/*.c))
	$(call say,AR)
	@mkdir -p $(@D)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(ABI)/settings_test: $(call objects,selftests/abi/settings_test.c) $(ABI)/readers.a $(O)/lib/libina.a
	$(call link,$(INAD_LIBS) -lm)

$(call objects,selftests/abi/settings_test.c): INA_CPPFLAGS += -DSAMPLES='"$(CURDIR)/selftests/abi/samples"'

.PHONY: abi abi-record
abi abi-record: $(filter $(O)/bin/% $(O)/lib/%,$(TARGETS)) $(ABI_TOOLS)

abi:
	@selftests/run.sh abi

abi-record:
	@INA_RECORD=1 selftests/abi/record_test.sh
