# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifneq ($(call have,ompi-c),)
TEST_TARGETS += $(O)/selftests/mpi/program

$(call objects,selftests/mpi/program.c): INA_CPPFLAGS += $(MPI_CPPFLAGS)

$(O)/selftests/mpi/program: $(call objects,selftests/mpi/program.c)
	$(call link,$(MPI_LIBS) -lm)
endif
