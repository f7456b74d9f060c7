# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

FLOATS := $(O)/bench/floats

ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(FLOATS)
endif

$(FLOATS): $(call objects,$(wildcard bench/floats/*.c) userspace/cli/args.c userspace/cli/print.c) \
		$(O)/lib/libina.a
	$(call link,$(shell pkg-config --libs jansson) -lm)

# Prints the tables of docs/floats.md.
.PHONY: bench-floats
bench-floats: $(FLOATS)
	$(FLOATS) error
	$(FLOATS) speed
