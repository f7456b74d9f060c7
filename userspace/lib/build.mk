# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

LIBINA_SOURCES := $(wildcard userspace/util/*.c userspace/lib/*/*.c userspace/lib/*/*/*.c)
# What the core calls in userspace. A program that does not link libina.a links these.
MATH_SOURCES := $(wildcard userspace/lib/math/isa*.c)
LIBINA_SONAME := libina.so.1
# It is never unloaded: a lookup's thread may outlast the job that started it.
LIBINA_LDFLAGS := -shared -Wl,-z,nodelete -Wl,-soname,$(LIBINA_SONAME) \
	-Wl,--version-script=userspace/lib/libina.map

TARGETS += $(O)/lib/libina.so

$(O)/lib/$(LIBINA_SONAME): $(call objects,$(LIBINA_SOURCES)) userspace/lib/libina.map
	$(call link,$(LIBINA_LDFLAGS))

$(O)/lib/libina.so: $(O)/lib/$(LIBINA_SONAME)
	$(Q)ln -sf $(LIBINA_SONAME) $@

# For programs and tests in this tree, which may use the internals.
$(O)/lib/libina.a: $(call objects,$(LIBINA_SOURCES))
$(O)/san/libina.a: $(call sanitized,$(LIBINA_SOURCES))
$(O)/lib/libina.a $(O)/san/libina.a:
	$(call say,AR)
	@mkdir -p $(@D)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(call objects,userspace/lib/math/exact.c): INA_CFLAGS += -ftree-vectorize
