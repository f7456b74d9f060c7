# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# NAME_fuzz.c is a target. `make fuzz` builds it with libFuzzer. The tests link
# it with replay.c and the sanitized objects that other tests need anyway.

FUZZ_CC ?= clang-19
FUZZ_PACKAGES := jansson libmnl libsodium libbpf hwloc expat yaml-0.1
FUZZ_NAMES := $(patsubst selftests/fuzz/%_fuzz.c,%,$(wildcard selftests/fuzz/*_fuzz.c))
FUZZ ?= $(FUZZ_NAMES)
FUZZ_SANITIZE := $(SANITIZE) -fsanitize=float-cast-overflow
FUZZ_COVERAGE := -fsanitize=fuzzer-no-link

fuzzed = $(patsubst %.c,$(O)/fuzz/obj/%.o,$(1))
# Each __wrap_NAME() in a target's own objects stands in for NAME().
FUZZ_LIBS = $$(nm --defined-only $(filter %.o,$^) | sed -n 's/.* T __wrap_/-Wl,--wrap=/p') \
	$(shell pkg-config --libs $(FUZZ_PACKAGES)) $(PLAN_LIBS) -lm

# $(call fuzz_group,TARGETS,FILES,PARTS): the targets link these files of this
# folder, and what they need of the parts.
define fuzz_group
$(1:%=$(O)/fuzz/%): $(call fuzzed,$(2:%=selftests/fuzz/%.c)) $(call parts,$(3),fuzz/obj)
$(1:%=$(O)/selftests/fuzz/%): $(call sanitized,$(2:%=selftests/fuzz/%.c)) $(call parts,$(3),san)
endef

$(call part,scenarios,$(filter-out %/report.c,$(call sources,userspace/tools/sim/front)))

$(eval $(call fuzz_group,host,endpoint job messages owner words))
$(eval $(call fuzz_group,state,endpoint job owner overwrite))
$(eval $(call fuzz_group,switch,endpoint sums))
$(eval $(call fuzz_group,frame))
$(eval $(call fuzz_group,daemon remote,files inad inad_joins sockets socket_calls,inad control))
$(eval $(call fuzz_group,config,files,control))
$(eval $(call fuzz_group,rendezvous,agent sockets socket_calls,lib))
$(eval $(call fuzz_group,environment,files,lib))
$(eval $(call fuzz_group,cluster plan running topology trace,files racks,plan draw))
$(eval $(call fuzz_group,profile scenario,files racks,scenarios sim plan draw lib))

# These call ASan for each load, which is where overwrite.c steps in.
FUZZ_OUTLINED := $(patsubst %,selftests/fuzz/%.c,job owner state_fuzz) $(call sources,core)
$(call fuzzed,$(FUZZ_OUTLINED)): INA_CFLAGS += -fsanitize-address-outline-instrumentation
$(call sanitized,$(FUZZ_OUTLINED)): INA_CFLAGS += --param=asan-instrumentation-with-call-threshold=0
FUZZ_WRITER := $(call fuzzed,selftests/fuzz/overwrite.c) $(call sanitized,selftests/fuzz/overwrite.c)
$(FUZZ_WRITER): FUZZ_COVERAGE :=
$(FUZZ_WRITER): FUZZ_SANITIZE :=
$(FUZZ_WRITER): SANITIZE :=

# The tree is kept free of gcc's warnings, and not of clang's.
$(O)/fuzz/%: CC := $(FUZZ_CC)
$(O)/fuzz/obj/%.o: %.c
	$(call compile,$(FUZZ_SANITIZE) $(FUZZ_COVERAGE) -O1 -g1 -w)

$(FUZZ_NAMES:%=$(O)/fuzz/%): $(O)/fuzz/%: \
		$(call fuzzed,selftests/fuzz/%_fuzz.c selftests/fuzz/fuzz.c)
	$(call link,$(FUZZ_SANITIZE) -fsanitize=fuzzer $(FUZZ_LIBS))

$(FUZZ_NAMES:%=$(O)/selftests/fuzz/%): $(O)/selftests/fuzz/%: \
		$(call sanitized,selftests/fuzz/%_fuzz.c selftests/fuzz/fuzz.c selftests/fuzz/replay.c)
	$(call link,$(SANITIZE) $(FUZZ_LIBS))

ifneq ($(call have,$(FUZZ_PACKAGES)),)
TEST_TARGETS += $(FUZZ_NAMES:%=$(O)/selftests/fuzz/%)
endif

.PHONY: fuzz
fuzz:
	@scripts/deps.sh --try debug
	@$(MAKE) --no-print-directory $(JOBS) $(FUZZ:%=$(O)/fuzz/%)
	@selftests/fuzz/run.sh $(FUZZ)

-include $(shell find $(O)/fuzz/obj -name '*.d' 2>/dev/null)
