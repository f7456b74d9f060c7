# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

LIB_TESTS := $(patsubst %.c,$(O)/%,$(wildcard selftests/lib/*_test.c))
LIB_TEST_HELPERS := $(addprefix selftests/lib/,values.c ranks.c)
# Sanitizers would spoil its measure of memory.
LIB_PLAIN_TESTS := $(O)/selftests/lib/large_test

TEST_TARGETS += $(LIB_TESTS) $(O)/selftests/lib/sum_rank

$(filter-out $(LIB_PLAIN_TESTS),$(LIB_TESTS)): $(O)/%: $(O)/san/%.o \
		$(call sanitized,$(LIB_TEST_HELPERS)) $(O)/san/libina.a
	$(call link,$(SANITIZE) -lm)

$(LIB_PLAIN_TESTS): $(O)/%: $(O)/obj/%.o $(call objects,$(LIB_TEST_HELPERS)) $(O)/lib/libina.a
	$(call link,-lm)

$(O)/selftests/lib/sum_rank: $(call objects,selftests/lib/sum_rank.c selftests/lib/values.c) \
		$(O)/lib/libina.a
	$(call link,-lm)
