# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""An mpi4py program that knows nothing of ina. It holds float sums to ina's bound."""

import sys
import zlib

import numpy
from mpi4py import MPI

COUNT = 50_000
comm = MPI.COMM_WORLD
sources = [numpy.random.default_rng(rank) for rank in range(comm.size)]

integers = [source.integers(-(2**62), 2**62, COUNT) for source in sources]
total = numpy.empty(COUNT, numpy.int64)
comm.Allreduce(integers[comm.rank], total)
assert (total == sum(integers)).all()

floats = [source.uniform(-1, 1, COUNT).astype(numpy.float32) for source in sources]
exact = numpy.sum(floats, axis=0, dtype=numpy.float64)
bound = comm.size * 2.0**-24 * numpy.sum(numpy.abs(floats), axis=0, dtype=numpy.float64)
comm.Allreduce(MPI.IN_PLACE, floats[comm.rank])
assert (abs(floats[comm.rank] - exact) <= bound).all()
sys.stdout.write(f"rank {comm.rank}: {zlib.crc32(total.tobytes()):08x}\n")
