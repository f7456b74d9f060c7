# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

# $(call fortran,COMPILER). mpif.h has no interfaces, so gfortran warns of its buffers.
define fortran
$(call say,FC)
@mkdir -p $(@D)
$(Q)$(1) -fallow-argument-mismatch -w -o $@ $^
endef

ifneq ($(call have,ompi-c),)
MPI_PROGRAMS := $(patsubst %.c,$(O)/%,$(wildcard selftests/mpi/*.c))

TEST_TARGETS += $(MPI_PROGRAMS) $(O)/selftests/mpi/bindings

$(call objects,$(wildcard selftests/mpi/*.c)): INA_CPPFLAGS += $(MPI_CPPFLAGS)

$(MPI_PROGRAMS): $(O)/%: $(O)/obj/%.o
	$(call link,$(MPI_LIBS) -lm)

$(O)/selftests/mpi/bindings: selftests/mpi/bindings.F90
	$(call fortran,mpifort.openmpi)
endif

ifneq ($(call have,mpich),)
TEST_TARGETS += $(O)/selftests/mpi/collectives.mpich $(O)/selftests/mpi/bindings.mpich

$(O)/selftests/mpi/collectives.mpich: $(call mpich_objects,selftests/mpi/collectives.c) $(MPICH_YIELD)
	$(call link,$(MPICH_LIBS))

$(O)/selftests/mpi/bindings.mpich: selftests/mpi/bindings.F90 $(MPICH_YIELD)
	$(call fortran,mpifort.mpich)
endif
