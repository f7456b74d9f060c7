! SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
!
! Makes each call that the shim replaces once through each Fortran binding. The
! file includes itself for the part that they share.
#ifdef CALLS
  integer, parameter :: n = 40000
  real(8), asynchronous, save :: a(n), b(n)
  integer :: rank, ranks, total, err
  logical :: done

  call MPI_Comm_rank(MPI_COMM_WORLD, rank, err)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, err)
  total = ranks * (ranks + 1) / 2
  a = rank + 1
  err = 1
  call MPI_Allreduce(MPI_IN_PLACE, a, n, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, err)
  if (err /= 0 .or. any(a /= total)) error stop 'MPI_Allreduce'
  call MPI_Iallreduce(a, b, n, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, request, err)
  done = .false.
  do while (.not. done)
    call MPI_Request_get_status(request, done, status, err)
  end do
  call MPI_Wait(request, MPI_STATUS_IGNORE, err)
  if (any(b /= ranks * total)) error stop 'MPI_Iallreduce'
  a = rank
  call MPI_Reduce(a, b, n, MPI_REAL8, MPI_MAX, 1, MPI_COMM_WORLD, err)
  call MPI_Bcast(b, n, MPI_REAL8, 1, MPI_COMM_WORLD, err)
  if (any(b /= ranks - 1)) error stop 'MPI_Reduce and MPI_Bcast'
  call MPI_Barrier(MPI_COMM_WORLD, err)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, err)
  call MPI_Comm_free(comm, err)
  if (comm /= MPI_COMM_NULL) error stop 'MPI_Comm_free'
#else
#define CALLS

subroutine by_header
  implicit none
  include 'mpif.h'
  integer :: request, comm, status(MPI_STATUS_SIZE)
#include "bindings.F90"
end subroutine

subroutine by_module
  use mpi
  implicit none
  integer :: request, comm, status(MPI_STATUS_SIZE)
#include "bindings.F90"
end subroutine

program bindings
  use mpi_f08
  implicit none

  call MPI_Init()
  call by_header
  call by_module
  call by_f08
  call MPI_Finalize()
contains
  subroutine by_f08
    type(MPI_Request) :: request
    type(MPI_Comm) :: comm
    type(MPI_Status) :: status
#include "bindings.F90"
  end subroutine
end program
#endif
