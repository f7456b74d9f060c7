# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifneq ($(call have,ompi-c),)
MPI_PROGRAMS := $(patsubst %.c,$(O)/%,$(wildcard selftests/mpi/*.c))

TEST_TARGETS += $(MPI_PROGRAMS)

$(call objects,$(wildcard selftests/mpi/*.c)): INA_CPPFLAGS += $(MPI_CPPFLAGS)

$(MPI_PROGRAMS): $(O)/%: $(O)/obj/%.o
	$(call link,$(MPI_LIBS) -lm)
endif
