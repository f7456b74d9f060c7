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
# $(call have,PKG-CONFIG NAMES) is not empty if all are installed.
have = $(shell pkg-config --exists $(1) 2>/dev/null && echo y)

Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-7s %s\n' '$(1)' '$@')

define compile
$(call say,CC)
@mkdir -p $(@D)
$(Q)$(CC) $(INA_CPPFLAGS) $(CPPFLAGS) $(INA_CFLAGS) $(CFLAGS) $(1) -MMD -MP -c -o $@ $<
endef

# $(call link,FLAGS AND LIBRARIES) links the objects and archives among the prerequisites.
define link
$(call say,LD)
@mkdir -p $(@D)
$(Q)$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(1)
endef

# A build.mk adds to these: what `make` builds, the test programs, and
# quoted lines that name what was left out and why.
TARGETS :=
TEST_TARGETS :=
LEFT_OUT :=

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

FIRST_PARTS := bpf/build.mk userspace/lib/build.mk userspace/plan/build.mk
include $(wildcard $(FIRST_PARTS))
include $(filter-out $(FIRST_PARTS),$(wildcard userspace/*/build.mk))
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
