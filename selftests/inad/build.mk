# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifeq ($(INAD_MISSING),)
INAD_TESTS := $(O)/selftests/inad
INAD_PEER_TESTS := $(patsubst %,$(INAD_TESTS)/%_test,protocol users peers version)
TEST_TARGETS += $(addprefix $(INAD_TESTS)/,inad parcel_test request) $(INAD_PEER_TESTS) \
	$(INAD_TESTS)/netlink_test $(INAD_TESTS)/layout_test $(INAD_TESTS)/workers_test \
	$(INAD_TESTS)/choice_test $(INAD_TESTS)/totals_test

# The daemon itself, under the sanitizers.
$(INAD_TESTS)/inad: $(call sanitized,$(INAD_SOURCES)) $(O)/san/libina.a
	$(call link,$(SANITIZE) $(INAD_LIBS))

$(INAD_PEER_TESTS): $(INAD_TESTS)/%: $(call objects,selftests/inad/%.c \
		userspace/control/client.c userspace/util/net/address.c) | $(INAD_TESTS)/inad
	$(call link,$(INAD_LIBS))

$(INAD_TESTS)/parcel_test: $(call objects,selftests/inad/parcel_test.c \
		userspace/control/client.c userspace/util/net/address.c userspace/control/message.c) | $(INAD_TESTS)/inad
	$(call link,$(INAD_LIBS))

$(INAD_TESTS)/users_test: $(call objects,selftests/inad/hung_file.c)

$(INAD_TESTS)/netlink_test: $(call objects,selftests/inad/netlink_test.c userspace/control/netlink.c)
	$(call link,$(INAD_LIBS))

$(INAD_TESTS)/layout_test: $(call objects,selftests/inad/layout_test.c \
		userspace/inad/joins/plan_layout.c)
	$(call link)

$(INAD_TESTS)/choice_test: $(call objects,selftests/inad/choice_test.c userspace/inad/xdp/choice.c)
	$(call link)

$(INAD_TESTS)/totals_test: $(call objects,selftests/inad/totals_test.c userspace/inad/host/totals.c)
	$(call link)

$(INAD_TESTS)/workers_test: $(call objects,selftests/inad/workers_test.c $(FEED_SOURCES)) \
		$(O)/lib/libina.a
	$(call link,$(FEED_LIBS) -z now)

$(INAD_TESTS)/request: $(call objects,selftests/inad/request.c userspace/control/client.c)
	$(call link,$(INAD_LIBS))
endif
