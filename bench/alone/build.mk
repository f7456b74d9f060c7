# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(O)/bench/alone
endif

$(O)/bench/alone: $(call objects,$(wildcard bench/alone/*.c userspace/tools/bench/*.c) \
		bench/compare/command.c userspace/tools/cli/args.c userspace/tools/cli/print.c) \
		$(O)/lib/libina.a
	$(call link,$(shell pkg-config --libs jansson) -lm)
