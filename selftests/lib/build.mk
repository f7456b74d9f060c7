# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

LIB_TESTS := $(patsubst %.c,$(O)/%,$(wildcard selftests/lib/*_test.c))
LIB_TEST_HELPERS := $(addprefix selftests/lib/,values.c order.c ranks.c exchange.c)
# Sanitizers would spoil its measure of memory.
LIB_PLAIN_TESTS := $(O)/selftests/lib/large_test

TEST_TARGETS += $(LIB_TESTS) $(O)/selftests/lib/sum_rank $(O)/selftests/lib/placed_rank

$(filter-out $(LIB_PLAIN_TESTS),$(LIB_TESTS)): $(O)/%: $(O)/san/%.o \
		$(call sanitized,$(LIB_TEST_HELPERS)) $(call parts,lib,san)
	$(call link,$(SANITIZE) -lm)

$(LIB_PLAIN_TESTS): $(O)/%: $(O)/obj/%.o $(call objects,$(LIB_TEST_HELPERS)) $(call parts,lib)
	$(call link,-lm)

$(O)/selftests/lib/sum_rank: $(call objects,selftests/lib/sum_rank.c selftests/lib/values.c) \
		$(call parts,lib)
	$(call link,-lm)

$(O)/selftests/lib/placed_rank: $(call objects,selftests/lib/placed_rank.c) $(call parts,lib)
	$(call link,-lm)

TEST_TARGETS += $(O)/selftests/lib/coding_digest $(O)/tsan/request_test

$(O)/selftests/lib/coding_digest: $(call objects,selftests/lib/coding_digest.c selftests/lib/values.c) \
		$(call parts,lib)
	$(call link,-lm)

$(O)/selftests/lib/pipeline_test: $(call sanitized,selftests/lib/model.c)

$(O)/tsan/request_test: $(patsubst %.c,$(O)/tsan/%.o,selftests/lib/request_test.c \
		$(LIB_TEST_HELPERS)) $(call parts,lib,tsan)
	$(call link,-fsanitize=thread -lm)

$(O)/tsan/%.o: %.c
	$(call compile,-fsanitize=thread -O1 -g1)

-include $(shell find $(O)/tsan -name '*.d' 2>/dev/null)

$(O)/selftests/lib/floats_test: $(call sanitized,selftests/lib/floats_oracle.c)
