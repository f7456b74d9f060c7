# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

PLACE_BENCH := $(O)/bench/place
PLACE_BENCH_SOURCES := $(wildcard bench/place/*.c userspace/plan/place/*.c \
	userspace/plan/trace/*.c) userspace/tools/cli/args.c

ifneq ($(call have,jansson yaml-0.1),)
TARGETS += $(PLACE_BENCH)
endif

$(PLACE_BENCH): $(call objects,$(PLACE_BENCH_SOURCES) $(CLUSTER_SOURCES) $(PLAN_TEXT_SOURCES))
	$(call link,$(shell pkg-config --libs jansson yaml-0.1) -lm)

# Prints the tables of docs/place.md, and draws its plot anew. Needs INA_DATA.
.PHONY: bench-place
bench-place: $(PLACE_BENCH)
	$(PLACE_BENCH) --plot docs/place-replay.svg $(PLACE_FLAGS)
