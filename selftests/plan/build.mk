# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

PLAN_TESTS := $(patsubst %.c,$(O)/%,$(wildcard selftests/plan/*_test.c))
PLAN_TEST_HELPERS := $(filter-out %_test.c,$(wildcard selftests/plan/*.c)) \
	bench/route/cases.c bench/route/exhaustive.c

ifneq ($(PATH_LEFT_OUT),)
PLAN_TESTS := $(filter-out %/unplanned_test,$(PLAN_TESTS))
endif
ifneq ($(call have,jansson yaml-0.1),)
TEST_TARGETS += $(PLAN_TESTS)
endif

$(call part,plan_tests,$(PLAN_TEST_HELPERS))

$(PLAN_TESTS): $(O)/%: $(O)/san/%.o $(call parts,plan_tests plan draw,san)
	$(call link,$(SANITIZE) $(shell pkg-config --libs jansson) $(PLAN_LIBS) -lm)
