# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ROUTE_BENCH := $(O)/bench/route
ROUTE_BENCH_SOURCES := $(wildcard bench/route/*.c userspace/plan/route/*.c userspace/plan/route/*/*.c) \
	selftests/plan/route_cases.c selftests/plan/route_exhaustive.c \
	$(CLUSTER_SOURCES) $(PLAN_TEXT_SOURCES) userspace/tools/cli/args.c

ifneq ($(call have,jansson yaml-0.1 clp),)
TARGETS += $(ROUTE_BENCH)
endif

$(ROUTE_BENCH): $(call objects,$(ROUTE_BENCH_SOURCES))
	$(call link,$(shell pkg-config --libs jansson) $(PLAN_LIBS) -lm)

# Prints the tables of docs/route.md. ROUTE_FLAGS: --seeds N, and experiments.
.PHONY: bench-route
bench-route: $(ROUTE_BENCH)
	$(ROUTE_BENCH) $(ROUTE_FLAGS)
