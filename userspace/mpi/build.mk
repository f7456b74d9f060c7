# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Open MPI and MPICH differ in their ABI, so each has objects of its own.

mpi_flags = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1)))
MPI_CPPFLAGS = $(call mpi_flags,ompi-c)
MPI_LIBS = $(shell pkg-config --libs ompi-c)
MPICH_CPPFLAGS = $(call mpi_flags,mpich)
# Its pkg-config file also lists what only libmpich itself needs.
MPICH_LIBS = $(shell pkg-config --libs-only-L mpich) -lmpich

# $(call mpich_objects,SOURCES)
mpich_objects = $(patsubst %.c,$(O)/obj/%.mpich.o,$(1))

$(O)/obj/%.mpich.o: %.c
	$(call compile,$(MPICH_CPPFLAGS))

SHIM_SOURCES := $(wildcard userspace/mpi/*.c)
SHIM_MAP := userspace/mpi/libina-mpi.map

ifeq ($(call have,ompi-c),)
LEFT_OUT += "libina-mpi.so, for want of libopenmpi-dev"
else
TARGETS += $(O)/lib/libina-mpi.so
endif

ifeq ($(call have,mpich),)
LEFT_OUT += "libina-mpich.so, for want of libmpich-dev"
else
TARGETS += $(O)/lib/libina-mpich.so
endif

$(call objects,$(SHIM_SOURCES)): INA_CPPFLAGS += $(MPI_CPPFLAGS)

# libina is inside and hidden, so that LD_PRELOAD needs one path and no other.
$(O)/lib/libina-mpi.so: $(call objects,$(SHIM_SOURCES)) $(call parts,lib) $(SHIM_MAP)
	$(call link,-shared -z defs -Xlinker --version-script=$(SHIM_MAP) $(MPI_LIBS))

$(O)/lib/libina-mpich.so: $(call mpich_objects,$(SHIM_SOURCES)) $(call parts,lib) $(SHIM_MAP)
	$(call link,-shared -z defs -Xlinker --version-script=$(SHIM_MAP) $(MPICH_LIBS))
