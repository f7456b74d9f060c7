// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Gloo over TCP as a peer. BENCH_GLOO_ALGORITHM picks its allreduce,
 * BENCH_GLOO_SEGMENT the bytes of a segment of its reduce, and
 * GLOO_SOCKET_IFNAME its interface. MPI only passes the addresses around.
 */
#include <err.h>
#include <gloo/allreduce.h>
#include <gloo/allreduce_halving_doubling.h>
#include <gloo/allreduce_ring_chunked.h>
#include <gloo/broadcast.h>
#include <gloo/math.h>
#include <gloo/reduce.h>
#include <gloo/rendezvous/context.h>
#include <gloo/transport/tcp/device.h>
#include <map>
#include <mpi.h>
#include <numeric>

#include "peer.h"

const unsigned int peer_types = 1 << INA_FLOAT16 | 1 << INA_FLOAT32;
const unsigned int peer_ops = 1 << INA_SUM;

namespace
{

using bytes = std::vector<char>;

/* All ranks set their keys in step, so each set is an allgather. */
struct mpi_store : gloo::rendezvous::Store {
	std::map<std::string, bytes> values;

	/* Every rank's @mine, in rank order. */
	static std::vector<bytes> share(bytes mine)
	{
		int size = static_cast<int>(mine.size()), ranks;

		MPI_Comm_size(MPI_COMM_WORLD, &ranks);
		std::vector<int> sizes(ranks), starts(ranks + 1);

		MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT,
			      MPI_COMM_WORLD);
		std::partial_sum(sizes.begin(), sizes.end(),
				 starts.begin() + 1);
		bytes all(starts.back());
		std::vector<bytes> parts;

		MPI_Allgatherv(mine.data(), size, MPI_CHAR, all.data(),
			       sizes.data(), starts.data(), MPI_CHAR,
			       MPI_COMM_WORLD);
		for (int i = 0; i < ranks; i++)
			parts.emplace_back(all.begin() + starts[i],
					   all.begin() + starts[i + 1]);
		return parts;
	}

	void set(const std::string &key, const bytes &data) override
	{
		std::vector<bytes> keys = share({ key.begin(), key.end() });
		std::vector<bytes> all = share(data);

		for (size_t i = 0; i < keys.size(); i++)
			values[{ keys[i].begin(), keys[i].end() }] = all[i];
	}

	bytes get(const std::string &key) override
	{
		return values.at(key);
	}

	void wait(const std::vector<std::string> &keys) override
	{
	}
};

struct library {
	std::shared_ptr<gloo::Context> context;
	std::string algorithm;
	/* Algorithms that register their buffers once, by the number of values. */
	std::map<size_t, std::unique_ptr<gloo::Algorithm>> prepared;
};

void sum_halves(void *to, const void *a, const void *b, size_t count)
{
	for (size_t i = 0; i < count; i++)
		static_cast<gloo::float16 *>(to)[i] =
			static_cast<const gloo::float16 *>(a)[i] +
			static_cast<const gloo::float16 *>(b)[i];
}

/* The calls that PyTorch makes. */
template <typename T>
void run_direct(library &gloo, const void *send, void *recv, size_t count,
		void (*reduce)(void *, const void *, const void *, size_t))
{
	gloo::AllreduceOptions options(gloo.context);

	options.setAlgorithm(gloo.algorithm == "bcube" ?
				     gloo::AllreduceOptions::Algorithm::BCUBE :
				     gloo::AllreduceOptions::Algorithm::RING);
	options.setInput(static_cast<T *>(const_cast<void *>(send)), count);
	options.setOutput(static_cast<T *>(recv), count);
	options.setReduceFunction(reduce);
	gloo::allreduce(options);
}

/* These sum in place, and the benchmark keeps one buffer for its results. */
void run_prepared(library &gloo, const void *send, void *recv, size_t count)
{
	std::unique_ptr<gloo::Algorithm> &algorithm = gloo.prepared[count];
	std::vector<float *> buffers = { static_cast<float *>(recv) };

	if (!algorithm && gloo.algorithm == "halving-doubling")
		algorithm.reset(new gloo::AllreduceHalvingDoubling<float>(
			gloo.context, buffers, static_cast<int>(count)));
	else if (!algorithm)
		algorithm.reset(new gloo::AllreduceRingChunked<float>(
			gloo.context, buffers, static_cast<int>(count)));
	memcpy(recv, send, count * sizeof(float));
	algorithm->run();
}

/* The 64-bit integers are the benchmark's own: its barriers and totals. */
void allreduce(void *opened, const void *send, void *recv,
	       const bench_case *what)
try {
	library &gloo = *static_cast<library *>(opened);

	if (what->type == INA_INT64 && what->op == INA_MAX)
		run_direct<int64_t>(gloo, send, recv, what->count,
				    gloo::max<int64_t>);
	else if (what->type == INA_INT64)
		run_direct<int64_t>(gloo, send, recv, what->count,
				    gloo::sum<int64_t>);
	else if (what->type == INA_FLOAT16)
		run_direct<gloo::float16>(gloo, send, recv, what->count,
					  sum_halves);
	else if (gloo.algorithm == "ring" || gloo.algorithm == "bcube")
		run_direct<float>(gloo, send, recv, what->count,
				  gloo::sum<float>);
	else
		run_prepared(gloo, send, recv, what->count);
} catch (const std::exception &fault) {
	errx(1, "%s", fault.what());
}

void broadcast(void *opened, void *buffer, const bench_case *what)
try {
	gloo::BroadcastOptions options(static_cast<library *>(opened)->context);

	options.setOutput(static_cast<char *>(buffer),
			  what->count * bench_types[what->type].size);
	options.setRoot(0);
	gloo::broadcast(options);
} catch (const std::exception &fault) {
	errx(1, "%s", fault.what());
}

template <typename T>
void run_reduce(library &gloo, const void *send, void *recv, size_t count,
		void (*sum)(void *, const void *, const void *, size_t))
{
	const char *segment = getenv("BENCH_GLOO_SEGMENT");
	gloo::ReduceOptions options(gloo.context);

	if (segment && atol(segment) > 0)
		options.setMaxSegmentSize(atol(segment));
	options.setInput(static_cast<T *>(const_cast<void *>(send)), count);
	options.setOutput(static_cast<T *>(recv), count);
	options.setReduceFunction(sum);
	options.setRoot(0);
	gloo::reduce(options);
}

void reduce(void *opened, const void *send, void *recv, const bench_case *what)
try {
	library &gloo = *static_cast<library *>(opened);

	if (what->type == INA_FLOAT16)
		run_reduce<gloo::float16>(gloo, send, recv, what->count,
					  sum_halves);
	else
		run_reduce<float>(gloo, send, recv, what->count,
				  gloo::sum<float>);
} catch (const std::exception &fault) {
	errx(1, "%s", fault.what());
}

} // namespace

const char *peer_open(bench_peer *peer)
try {
	auto context = std::make_shared<gloo::rendezvous::Context>(peer->rank,
								   peer->size);
	gloo::transport::tcp::attr where;
	mpi_store store;

	where.iface = getenv("GLOO_SOCKET_IFNAME") ?: "";
	where.ai_family = AF_INET;
	auto device = gloo::transport::tcp::CreateDevice(where);

	context->setTimeout(std::chrono::minutes(5));
	context->connectFullMesh(store, device);
	peer->library = new library{ context,
				     getenv("BENCH_GLOO_ALGORITHM") ?: "ring",
				     {} };
	peer->allreduce = allreduce;
	peer->broadcast = broadcast;
	peer->reduce = reduce;
	return "Gloo";
} catch (const std::exception &fault) {
	errx(1, "%s", fault.what());
}

void peer_close(bench_peer *peer)
{
	delete static_cast<library *>(peer->library);
}
