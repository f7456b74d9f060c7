# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifeq ($(INAD_MISSING),)
INAD_TESTS := $(O)/selftests/inad
TEST_TARGETS += $(addprefix $(INAD_TESTS)/,inad protocol_test parcel_test request)

# The daemon itself, under the sanitizers.
$(INAD_TESTS)/inad: $(call sanitized,$(INAD_SOURCES)) $(O)/san/libina.a
	$(call link,$(SANITIZE) $(INAD_LIBS))

$(INAD_TESTS)/protocol_test: $(call objects,selftests/inad/protocol_test.c \
		userspace/inad/client.c userspace/inad/addr.c) | $(INAD_TESTS)/inad
	$(call link,$(INAD_LIBS))

$(INAD_TESTS)/parcel_test: $(call objects,selftests/inad/parcel_test.c \
		userspace/inad/client.c userspace/inad/parcel.c) | $(INAD_TESTS)/inad
	$(call link,$(INAD_LIBS))

$(INAD_TESTS)/request: $(call objects,selftests/inad/request.c userspace/inad/client.c)
	$(call link,$(INAD_LIBS))
endif
