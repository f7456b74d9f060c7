# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

COMPARE := $(O)/bench/compare
COMPARE_SOURCES := $(filter-out bench/mpi.c,$(wildcard bench/*.c)) \
	$(addprefix userspace/,cli/args.c cli/lab_options.c cli/print.c lab/names.c)
MPI_BENCH_SOURCES := bench/mpi.c $(wildcard userspace/bench/*.c) \
	$(addprefix userspace/cli/,args.c print.c sweep.c)

ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(COMPARE)
ifneq ($(call have,ompi-c),)
TARGETS += $(O)/bench/mpi-bench
else
LEFT_OUT += "the benchmark's MPI peer, for want of libopenmpi-dev"
endif
endif

$(COMPARE): $(call objects,$(COMPARE_SOURCES))
	$(call link,$(shell pkg-config --libs jansson) -lm)

$(call objects,bench/mpi.c): INA_CPPFLAGS += \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi-c))
$(O)/bench/mpi-bench: $(call objects,$(MPI_BENCH_SOURCES))
	$(call link,$(shell pkg-config --libs jansson ompi-c) -lm)

# BENCH_FLAGS go to every case: --json, --repeats N, --quick.
.PHONY: bench
bench: all
	$(COMPARE) $(BENCH_FLAGS)
	$(COMPARE) --switch none $(BENCH_FLAGS)
	$(COMPARE) --ranks 16 --racks 4 --rate 25mbit --size 2M $(BENCH_FLAGS)
	$(COMPARE) --one-armed 1 --against no-switch $(BENCH_FLAGS)
	$(COMPARE) --one-armed 4 --against no-switch $(BENCH_FLAGS)
	$(COMPARE) --one-armed 8 --against no-switch $(BENCH_FLAGS)

SLOTS := $(O)/bench/slots
TARGETS += $(SLOTS)

$(SLOTS): $(call objects,$(wildcard bench/slots/*.c) $(SIM_SOURCES) userspace/draw/svg.c)
	$(call link,-lm)

# Prints the tables of docs/sharing.md, and draws its plots anew.
.PHONY: bench-slots
bench-slots: $(SLOTS)
	$(SLOTS) --plots docs $(SLOTS_FLAGS)
