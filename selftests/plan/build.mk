# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

PLAN_TESTS := $(patsubst %.c,$(O)/%,$(wildcard selftests/plan/*_test.c))
PLAN_TEST_HELPERS := $(filter-out %_test.c,$(wildcard selftests/plan/*.c))

ifneq ($(PATH_LEFT_OUT),)
PLAN_TESTS := $(filter-out %/unplanned_test,$(PLAN_TESTS))
endif
ifneq ($(call have,jansson yaml-0.1),)
TEST_TARGETS += $(PLAN_TESTS)
endif

$(O)/san/plan.a: $(call sanitized,$(PLAN_SOURCES) $(PLAN_TEXT_SOURCES) $(PLAN_TEST_HELPERS))
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(PLAN_TESTS): $(O)/%: $(O)/san/%.o $(O)/san/plan.a
	$(call link,$(SANITIZE) $(shell pkg-config --libs jansson) $(PLAN_LIBS) -lm)
