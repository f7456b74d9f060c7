# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

SHIM_OBJECTS := $(call objects,$(wildcard userspace/mpi/*.c))
MPI_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi-c))
MPI_LIBS = $(shell pkg-config --libs ompi-c)

ifeq ($(call have,ompi-c),)
LEFT_OUT += "libina-mpi.so, for want of libopenmpi-dev"
else
TARGETS += $(O)/lib/libina-mpi.so
endif

$(SHIM_OBJECTS): INA_CPPFLAGS += $(MPI_CPPFLAGS)

# libina is inside and hidden, so that LD_PRELOAD needs one path and no other.
$(O)/lib/libina-mpi.so: $(SHIM_OBJECTS) $(O)/lib/libina.a userspace/mpi/libina-mpi.map
	$(call link,-shared -z defs -Xlinker --version-script=userspace/mpi/libina-mpi.map $(MPI_LIBS))
