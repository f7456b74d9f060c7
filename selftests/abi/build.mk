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

$(ABI)/settings_test: $(call objects,selftests/abi/settings_test.c) $(TOOL_PARTS)
	$(call link,$(TOOL_LIBS))

$(call objects,selftests/abi/settings_test.c): INA_CPPFLAGS += -DSAMPLES='"$(CURDIR)/selftests/abi/samples"'

.PHONY: abi abi-record
abi abi-record: $(filter $(O)/bin/% $(O)/lib/%,$(TARGETS)) $(ABI_TOOLS)

abi:
	@selftests/run.sh abi

abi-record:
	@INA_RECORD=1 selftests/abi/record_test.sh
