# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifneq ($(call have,ompi-c),)
TARGETS += $(O)/bench/mpi-calls
endif
ifneq ($(call have,mpich),)
TARGETS += $(O)/bench/mpich-calls
endif

MPICH_YIELD := $(call objects,bench/mpi/yield.c)

$(call objects,bench/mpi/calls.c): INA_CPPFLAGS += $(MPI_CPPFLAGS)

$(O)/bench/mpi-calls: $(call objects,bench/mpi/calls.c)
	$(call link,$(MPI_LIBS))

$(O)/bench/mpich-calls: $(call mpich_objects,bench/mpi/calls.c) $(MPICH_YIELD)
	$(call link,$(MPICH_LIBS))
