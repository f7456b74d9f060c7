# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Each folder describes its own part in a build.mk. This file holds what they
# share. Everything built goes under $(O).

VERSION := 0.1.0
O ?= build
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/ina

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 -Wno-unused-parameter
INA_CPPFLAGS := -D_GNU_SOURCE -DINA_VERSION='"$(VERSION)"' -Iinclude -Iinclude/uapi -Iuserspace
INA_CFLAGS = -std=gnu11 -fPIC -pthread -fno-strict-aliasing $(WARNINGS) $(if $(WERROR),-Werror)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

# $(call objects,SOURCES), and the same under ASan and UBSan.
objects = $(patsubst %.c,$(O)/obj/%.o,$(1))
sanitized = $(patsubst %.c,$(O)/san/%.o,$(1))
# $(call sources,FOLDERS): their C files, and those of their subfolders.
sources = $(sort $(wildcard $(foreach in,/ /*/ /*/*/,$(1:%=%$(in)*.c))))
# $(call have,PKG-CONFIG NAMES) is not empty if all are installed.
have = $(shell pkg-config --exists $(1) 2>/dev/null && echo y)

Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-7s %s\n' '$(1)' '$@')

# Scripts give O as an absolute path, so an object's headers are listed under both names.
DEPEND = -MMD -MP -MT $(abspath $@) -MT $(patsubst $(CURDIR)/%,%,$(abspath $@)) -MT $@

define compile
$(call say,CC)
@mkdir -p $(@D)
$(Q)$(CC) $(INA_CPPFLAGS) $(CPPFLAGS) $(INA_CFLAGS) $(CFLAGS) $(1) $(DEPEND) -c -o $@ $<
endef

# $(call link,FLAGS AND LIBRARIES) links the objects and archives among the prerequisites.
define link
$(call say,LD)
@mkdir -p $(@D)
$(Q)$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) \
	-Wl,--start-group $(filter %.a,$^) -Wl,--end-group $(1)
endef

# Each part is an archive, from which a program takes what it calls. $(call
# parts,NAMES) names them with the base, which all may use. A second argument
# picks another flavour of objects than obj.
FLAVOURS := obj san tsan fuzz/obj coverage
parts = $(patsubst %,$(O)/$(or $(2),obj)/%.a,$(1) base)

# $(call part,NAME,SOURCES) defines one. Its folders are prerequisites, so that
# removing a source counts as a change.
part = $(foreach flavour,$(FLAVOURS),$(eval $(O)/$(flavour)/$(1).a: \
	$(patsubst %.c,$(O)/$(flavour)/%.o,$(2)) $(sort $(addsuffix .,$(dir $(2))))))

$(O)/%.a:
	$(call say,AR)
	@mkdir -p $(@D)
	$(Q)rm -f $@ && $(AR) qcsTP $@ $(filter %.o,$^)

# A build.mk adds to these: what `make` builds, the test programs, and
# quoted lines that name what was left out and why.
TARGETS :=
TEST_TARGETS :=
LEFT_OUT :=

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

PARTS := bpf docs $(addprefix userspace/,util control lib inad plan tools mpi nccl)
include $(wildcard $(PARTS:%=%/build.mk))
include $(wildcard examples/build.mk bench/*/build.mk kmod/build.mk selftests/*/build.mk)
include $(wildcard scripts/*.mk)

.PHONY: all tests clean
all: $(TARGETS)
	@for part in $(LEFT_OUT); do echo "left out: $$part (see make deps)"; done

tests: all $(TEST_TARGETS)

clean:
	rm -rf $(O)

$(O)/obj/%.o: %.c
	$(call compile)

$(O)/san/%.o: %.c
	$(call compile,$(SANITIZE) -O1 -g1)

-include $(shell find $(O)/obj $(O)/san $(O)/bpf -name '*.d' 2>/dev/null)
