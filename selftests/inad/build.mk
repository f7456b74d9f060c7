# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifeq ($(INAD_MISSING),)
INAD_TESTS := $(O)/selftests/inad
INAD_PEER_TESTS := $(patsubst %,$(INAD_TESTS)/%_test,protocol users peers version)
TEST_TARGETS += $(addprefix $(INAD_TESTS)/,inad message_test request) $(INAD_PEER_TESTS) \
	$(INAD_TESTS)/netlink_test $(INAD_TESTS)/layout_test $(INAD_TESTS)/workers_test \
	$(INAD_TESTS)/choice_test $(INAD_TESTS)/totals_test

INAD_PROGRAMS := $(INAD_PEER_TESTS) $(addprefix $(INAD_TESTS)/,request message_test \
	$(addsuffix _test,netlink layout choice totals))

# The daemon itself, under the sanitizers.
$(INAD_TESTS)/inad: $(call sanitized,$(INAD_SOURCES)) $(call parts,control,san)
	$(call link,$(SANITIZE) $(INAD_LIBS))

$(INAD_PROGRAMS): $(INAD_TESTS)/%: $(call objects,selftests/inad/%.c) $(call parts,inad control)
	$(call link,$(INAD_LIBS))

$(INAD_PEER_TESTS) $(INAD_TESTS)/message_test: | $(INAD_TESTS)/inad
$(INAD_TESTS)/users_test: $(call objects,selftests/inad/hung_file.c)

$(INAD_TESTS)/workers_test: $(call objects,selftests/inad/workers_test.c) $(FEED_INPUTS)
	$(call link,$(FEED_LIBS) -z now)
endif
