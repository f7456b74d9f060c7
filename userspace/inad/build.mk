# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

INAD_PACKAGES := libbpf libmnl libsodium jansson
INAD_MISSING := $(strip $(foreach name,$(INAD_PACKAGES),$(if $(call have,$(name)),,$(name))))
INAD_SOURCES := $(call sources,userspace/inad)

$(call part,inad,$(filter-out %/main.c,$(INAD_SOURCES)))

# The switch's policies that only the simulator compares with.
$(call objects,$(INAD_SOURCES)) $(call sanitized,$(INAD_SOURCES)): INA_CPPFLAGS += -DINA_NO_BASELINES

ifeq ($(INAD_MISSING),)
INAD_LIBS := $(shell pkg-config --libs $(INAD_PACKAGES))
TARGETS += $(O)/bin/inad

$(O)/bin/inad: $(call objects,$(INAD_SOURCES)) $(call parts,control)
	$(call link,$(INAD_LIBS))

ifneq ($(BPF_SKELETON),)
INAD_LOADER := $(call objects,userspace/inad/xdp/xdp.c) $(call sanitized,userspace/inad/xdp/xdp.c)
$(INAD_LOADER): $(BPF_SKELETON)
$(INAD_LOADER): INA_CPPFLAGS += -DINA_HAVE_SKELETON -isystem $(O)/bpf
endif
else
LEFT_OUT += 'inad, which needs $(INAD_MISSING)'
endif
