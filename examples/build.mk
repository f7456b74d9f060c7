# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

# Each source is a program, which finds libina in the build folder.
EXAMPLES := $(patsubst %.c,$(O)/%,$(wildcard examples/*.c))
EXAMPLES_LIBS := -L$(O)/lib -Wl,-rpath,'$$ORIGIN/../lib' -Wl,--as-needed -lina -lm

TARGETS += $(EXAMPLES)

$(EXAMPLES): $(O)/examples/%: $(O)/obj/examples/%.o $(O)/lib/libina.so
	$(call link,$(EXAMPLES_LIBS))
