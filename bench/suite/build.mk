# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

SUITE_SHARED := bench/compare/command.c userspace/tools/cli/args.c userspace/tools/cli/print.c

ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(O)/bench/suite
endif

$(O)/bench/suite: $(call objects,$(addprefix bench/suite/,main.c cases.c plots.c) \
		$(SUITE_SHARED) userspace/tools/draw/svg.c)
	$(call link,$(shell pkg-config --libs jansson) -lm)

# BENCH_FLAGS may name groups or cases, and give the options of suite --help.
.PHONY: bench
bench: all
	@$(O)/bench/suite --plots docs --save $(O)/bench.json $(BENCH_FLAGS)
