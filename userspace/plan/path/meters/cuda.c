// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Copies by the GPUs' engines. The driver's library is loaded at run time, so
 * the build needs no toolkit. Addresses are unified: one call makes any copy,
 * and the stream's GPU does it, as a write or a read.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "copies.h"

#define LIBRARY "libcuda.so.1"
#define PEER_ACCESS_ALREADY_ENABLED 704
#define HOST_REGISTER_PORTABLE 1
#define STREAM_NON_BLOCKING 1

/* A device's address has the size of a pointer, on the machines that CUDA has. */
/* clang-format off */
#define CALLS(X)							\
	X(cuInit, (unsigned int))					\
	X(cuGetErrorString, (int, const char **))			\
	X(cuDeviceGetByPCIBusId, (int *, const char *))			\
	X(cuDeviceCanAccessPeer, (int *, int, int))			\
	X(cuDevicePrimaryCtxRetain, (void **, int))			\
	X(cuDevicePrimaryCtxRelease_v2, (int))				\
	X(cuCtxSetCurrent, (void *))					\
	X(cuCtxEnablePeerAccess, (void *, unsigned int))		\
	X(cuMemAlloc_v2, (void **, size_t))				\
	X(cuMemFree_v2, (void *))					\
	X(cuMemHostRegister_v2, (void *, size_t, unsigned int))		\
	X(cuMemHostUnregister, (void *))				\
	X(cuStreamCreate, (void **, unsigned int))			\
	X(cuStreamDestroy_v2, (void *))					\
	X(cuStreamSynchronize, (void *))				\
	X(cuMemcpyAsync, (void *, const void *, size_t, void *))
/* clang-format on */

struct gpu {
	int device;
	void *context;
};

struct cuda {
	struct path_copier copier;
	struct gpu *gpus; /* by part */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DECLARE(name, parameters) int(*name) parameters;
	CALLS(DECLARE)
};

static int explain(const struct cuda *cuda, int result, const char *call,
		   char error[PLAN_ERROR_BYTES])
{
	const char *text = NULL;

	if (!result)
		return 0;
	cuda->cuGetErrorString(result, &text);
	return plan_explain(error, -EIO, "%s failed: %s (%d)", call,
			    text ?: "unknown error", result);
}

#define CALL(cuda, error, name, ...) explain(cuda, (cuda)->name(__VA_ARGS__), #name, error)

static bool is_gpu(const struct cuda *cuda, u16 part)
{
	return cuda->copier.host->parts[part].kind == PATH_GPU;
}

static int enter(const struct cuda *cuda, const struct path_leg *leg, u16 part,
		 char error[PLAN_ERROR_BYTES])
{
	return CALL(
		cuda, error, cuCtxSetCurrent,
		cuda->gpus[is_gpu(cuda, part) ? part : leg->driver].context);
}

static int allocate(struct cuda *cuda, struct path_leg *leg, u32 end,
		    char error[PLAN_ERROR_BYTES])
{
	size_t bytes = cuda->copier.bytes;
	int err = enter(cuda, leg, leg->ends[end], error);
	void *buffer;

	if (err || is_gpu(cuda, leg->ends[end]))
		return err   ?:
			       CALL(cuda, error, cuMemAlloc_v2,
				    &leg->buffers[end], bytes);
	buffer = path_buffer_near(&cuda->copier, leg->ends[end], error);
	if (!buffer)
		return -ENOMEM;
	err = CALL(cuda, error, cuMemHostRegister_v2, buffer, bytes,
		   HOST_REGISTER_PORTABLE);
	if (err)
		path_buffer_free(&cuda->copier, buffer);
	else
		leg->buffers[end] = buffer;
	return err;
}

/* Without peer access the driver would silently copy through host memory. */
static int open_peer(struct cuda *cuda, struct path_leg *leg,
		     char error[PLAN_ERROR_BYTES])
{
	u16 other = leg->ends[leg->ends[0] == leg->driver];
	int possible = 0, result, err;

	if (!is_gpu(cuda, other))
		return 0;
	err = CALL(cuda, error, cuDeviceCanAccessPeer, &possible,
		   cuda->gpus[leg->driver].device, cuda->gpus[other].device);
	leg->impossible = !possible;
	if (err || !possible)
		return err;
	result = cuda->cuCtxEnablePeerAccess(cuda->gpus[other].context, 0);
	return result == PEER_ACCESS_ALREADY_ENABLED ?
		       0 :
		       explain(cuda, result, "cuCtxEnablePeerAccess", error);
}

static int prepare(struct path_copier *copier, struct path_leg *leg,
		   char error[PLAN_ERROR_BYTES])
{
	struct cuda *cuda = (struct cuda *)copier;
	int err = allocate(cuda, leg, 0, error);

	err = err ?: allocate(cuda, leg, 1, error);
	err = err ?: enter(cuda, leg, leg->driver, error);
	err = err ?: open_peer(cuda, leg, error);
	return err   ?:
		       CALL(cuda, error, cuStreamCreate, &leg->stream,
			    STREAM_NON_BLOCKING);
}

static int copy(struct path_copier *copier, struct path_leg *leg,
		char error[PLAN_ERROR_BYTES])
{
	struct cuda *cuda = (struct cuda *)copier;
	int err = CALL(cuda, error, cuMemcpyAsync, leg->buffers[1],
		       leg->buffers[0], copier->bytes, leg->stream);

	return err ?: CALL(cuda, error, cuStreamSynchronize, leg->stream);
}

static void release(struct path_copier *copier, struct path_leg *leg)
{
	struct cuda *cuda = (struct cuda *)copier;
	char ignored[PLAN_ERROR_BYTES];

	if (leg->stream)
		cuda->cuStreamDestroy_v2(leg->stream);
	for (u32 end = 0; end < 2; end++) {
		if (!leg->buffers[end] ||
		    enter(cuda, leg, leg->ends[end], ignored))
			continue;
		if (is_gpu(cuda, leg->ends[end])) {
			cuda->cuMemFree_v2(leg->buffers[end]);
			continue;
		}
		cuda->cuMemHostUnregister(leg->buffers[end]);
		path_buffer_free(copier, leg->buffers[end]);
	}
}

/* The library stays loaded: it has threads and exit handlers of its own. */
static int load_driver(struct cuda *cuda, char error[PLAN_ERROR_BYTES])
{
	void *library = dlopen(LIBRARY, RTLD_NOW);
	bool whole = library;

#define FIND(name, parameters) whole = whole && (cuda->name = dlsym(library, #name));
	CALLS(FIND)
	if (!whole)
		return plan_explain(error, -ENODEV,
				    "cannot load the CUDA driver: %s",
				    dlerror());
	return CALL(cuda, error, cuInit, 0);
}

static int open_gpus(struct cuda *cuda, const struct path_host *host,
		     char error[PLAN_ERROR_BYTES])
{
	int err = 0;

	for (u32 i = 0; !err && i < host->count[PATH_GPU]; i++) {
		const struct path_part *part =
			&host->parts[host->of[PATH_GPU][i]];
		struct gpu *gpu = &cuda->gpus[host->of[PATH_GPU][i]];

		if (CALL(cuda, error, cuDeviceGetByPCIBusId, &gpu->device,
			 part->bus))
			return plan_explain(
				error, -ENODEV,
				"CUDA does not see GPU %d, at %s: %s",
				part->number, part->bus, error);
		err = CALL(cuda, error, cuDevicePrimaryCtxRetain, &gpu->context,
			   gpu->device);
	}
	return err;
}

static void close_cuda(struct path_meter *meter)
{
	struct cuda *cuda = (struct cuda *)meter;

	for (u32 i = 0; i < cuda->copier.host->part_count; i++)
		if (cuda->gpus[i].context)
			cuda->cuDevicePrimaryCtxRelease_v2(
				cuda->gpus[i].device);
	path_copier_close(&cuda->copier);
	free(cuda->gpus);
	free(cuda);
}

struct path_meter *path_cuda_open(const struct path_host *host, size_t bytes,
				  char error[PLAN_ERROR_BYTES])
{
	struct cuda *cuda = must_alloc(1, sizeof(*cuda));

	cuda->copier = (struct path_copier){
		.meter = { "cuda", .close = close_cuda },
		.host = host,
		.prepare = prepare,
		.copy = copy,
		.release = release,
	};
	cuda->gpus = must_alloc(host->part_count, sizeof(*cuda->gpus));
	if (!load_driver(cuda, error) &&
	    !path_copier_open(&cuda->copier, host, bytes, error) &&
	    !open_gpus(cuda, host, error))
		return &cuda->copier.meter;
	close_cuda(&cuda->copier.meter);
	return NULL;
}
