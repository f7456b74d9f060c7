# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

COMPARE_SOURCES := $(wildcard bench/compare/*.c) \
	$(addprefix userspace/,bench/data.c cli/args.c cli/lab_options.c cli/print.c lab/names.c)

ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(O)/bench/compare
endif

$(O)/bench/compare: $(call objects,$(COMPARE_SOURCES))
	$(call link,$(shell pkg-config --libs jansson) -lm)

# make bench-hosts HOSTS=a,b,c [BENCH_FLAGS="--interface eth1 --size 256M"]
.PHONY: bench-hosts
bench-hosts: all
	$(O)/bench/compare --hosts '$(or $(HOSTS),$(error give HOSTS=a,b,c))' --size 64M $(BENCH_FLAGS)
