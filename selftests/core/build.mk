# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

CORE_TESTS := $(patsubst %.c,$(O)/%,$(wildcard selftests/core/*_test.c))
CORE_TEST_HELPERS := $(addprefix selftests/core/,fatal.c invariants.c disruption.c mixed.c runs.c coverage.c trial.c)

TEST_TARGETS += $(CORE_TESTS) $(O)/selftests/core/seeds

$(CORE_TESTS): $(O)/%: $(O)/san/%.o $(call sanitized,$(CORE_TEST_HELPERS)) $(call parts,sim,san)
	$(call link,$(SANITIZE) -lm)

$(O)/selftests/core/seeds: $(call objects,selftests/core/seeds.c $(CORE_TEST_HELPERS)) $(call parts,sim)
	$(call link,-lm)

FIRST_SEED ?= 0
SEEDS ?= 1000000

.PHONY: check-seeds
check-seeds: $(O)/selftests/core/seeds
	@$< $(FIRST_SEED) $(SEEDS) $$(nproc)
