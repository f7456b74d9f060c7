# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifneq ($(BPF_SKELETON),)
BPF_TESTS := $(patsubst %.c,$(O)/%,$(wildcard selftests/bpf/*_test.c))
BPF_TEST_OBJECTS := $(call objects,$(wildcard selftests/bpf/*.c))

TEST_TARGETS += $(BPF_TESTS)

$(BPF_TEST_OBJECTS): $(BPF_SKELETON)
$(BPF_TEST_OBJECTS): INA_CPPFLAGS += -isystem $(O)/bpf
# The tables leave out what is zero.
$(BPF_TEST_OBJECTS): INA_CFLAGS += -Wno-missing-field-initializers

$(BPF_TESTS): $(O)/%: $(O)/obj/%.o $(call objects,bench/switch/frames.c) $(call parts)
	$(call link,-lbpf)
endif
