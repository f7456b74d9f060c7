# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

LIBINA_SOURCES := $(filter-out userspace/lib/math/isa%,$(call sources,userspace/lib)) \
	$(CONTROL_RANK_SOURCES)
LIBINA_SONAME := libina.so.1
# It is never unloaded: a lookup's thread may outlast the job that started it.
LIBINA_LDFLAGS := -shared -Wl,-z,nodelete -Wl,-soname,$(LIBINA_SONAME) \
	-Wl,--version-script=userspace/lib/libina.map

TARGETS += $(O)/lib/libina.so

$(O)/lib/$(LIBINA_SONAME): $(call objects,$(LIBINA_SOURCES)) $(call parts) userspace/lib/libina.map
	$(call link,$(LIBINA_LDFLAGS))

$(O)/lib/libina.so: $(O)/lib/$(LIBINA_SONAME)
	$(Q)ln -sf $(LIBINA_SONAME) $@

$(call part,lib,$(LIBINA_SOURCES))

$(call objects,userspace/lib/math/exact.c): INA_CFLAGS += -ftree-vectorize
