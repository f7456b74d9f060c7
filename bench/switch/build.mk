# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifneq ($(and $(BPF_SKELETON),$(call have,$(CLI_PACKAGES))),)
SWITCH_BENCH := $(O)/bench/switch
SWITCH_BENCH_OBJECTS := $(call objects,$(addprefix bench/switch/,frames.c main.c paths.c))
TARGETS += $(SWITCH_BENCH)

$(O)/bpf/load.bpf.o: bench/switch/load.bpf.c
	$(compile_bpf)

$(SWITCH_BENCH_OBJECTS): $(BPF_SKELETON) $(O)/bpf/load_bpf.skel.h
$(SWITCH_BENCH_OBJECTS): INA_CPPFLAGS += -isystem $(O)/bpf

$(SWITCH_BENCH): $(SWITCH_BENCH_OBJECTS) $(TOOL_PARTS)
	$(call link,$(TOOL_LIBS) -lbpf)

.PHONY: bench-switch
bench-switch: $(SWITCH_BENCH)
	$(SWITCH_BENCH) $(SWITCH_FLAGS)
endif
