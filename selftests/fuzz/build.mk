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
	$(shell pkg-config --libs $(FUZZ_PACKAGES)) -lm

# $(call fuzz_group,NAME,TARGETS,FILES,SOURCES): the targets link these files
# of this folder, and take what they need from an archive of the sources.
define fuzz_group
$(2:%=$(O)/fuzz/%): $(call fuzzed,$(3:%=selftests/fuzz/%.c)) $(if $(4),$(O)/fuzz/$(1).a)
$(2:%=$(O)/selftests/fuzz/%): $(call sanitized,$(3:%=selftests/fuzz/%.c)) \
	$(if $(4),$(O)/san/fuzz-$(1).a)
$(O)/fuzz/$(1).a: $(call fuzzed,$(4))
$(O)/san/fuzz-$(1).a: $(call sanitized,$(4))
$(O)/fuzz/$(1).a $(O)/san/fuzz-$(1).a:
	$$(call say,AR)
	$$(Q)rm -f $$@ && $$(AR) qcsT $$@ $$^
endef

FUZZ_LIB = $(PLAN_TEXT_SOURCES) userspace/util/net/resolve.c userspace/control/rank/tune.c
FUZZ_INAD = $(filter-out %/main.c,$(INAD_SOURCES)) $(LIBINA_SOURCES)
FUZZ_READERS = $(CLUSTER_SOURCES) $(FUZZ_LIB) selftests/fuzz/racks.c \
	$(wildcard $(patsubst %,userspace/plan/%.c,trace/* place/running path/host path/model \
		path/profile path/xml* route/check* route/plan route/plan_read route/network))
FUZZ_SIM = $(FUZZ_READERS) $(SIM_SOURCES) \
	$(patsubst %,userspace/tools/sim/front/%.c,keys profile scenario value)

$(eval $(call fuzz_group,core,host,endpoint job messages owner words,$(MATH_SOURCES)))
$(eval $(call fuzz_group,state,state,endpoint job owner overwrite,$(MATH_SOURCES)))
$(eval $(call fuzz_group,switch,switch,endpoint sums,$(MATH_SOURCES)))
$(eval $(call fuzz_group,inad,daemon remote,files inad inad_joins sockets socket_calls,$(FUZZ_INAD)))
$(eval $(call fuzz_group,config,config,files,$(FUZZ_INAD)))
$(eval $(call fuzz_group,lib,rendezvous,agent sockets socket_calls, \
	$(LIBINA_SOURCES) userspace/util/net/address.c))
$(eval $(call fuzz_group,env,environment,files,$(LIBINA_SOURCES)))
$(eval $(call fuzz_group,readers,cluster plan running topology trace,files,$(FUZZ_READERS)))
$(eval $(call fuzz_group,sim,profile scenario,files,$(FUZZ_SIM)))

# These call ASan for each load, which is where overwrite.c steps in.
FUZZ_OUTLINED := $(patsubst %,selftests/fuzz/%.c,job owner state_fuzz)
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
