// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Stands in for the CUDA driver, with two GPUs on the buses 01 and 02. It holds
 * its caller to the driver's rules, and only takes the time of a copy.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GPUS 2
#define BUFFERS 64
#define INVALID_VALUE 1
#define INVALID_DEVICE 101
#define INVALID_CONTEXT 201
#define PEER_ACCESS_ALREADY_ENABLED 704
#define PEER_ACCESS_NOT_ENABLED 705

static struct gpu {
	int peer_open;
} gpus[GPUS];

/* A buffer's or stream's GPU; NULL for the host's registered memory. */
static struct {
	const void *address;
	struct gpu *gpu;
} known[BUFFERS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread struct gpu *current;

/* Finds the entry of @from, and makes it that of @to. */
static int change(const void *from, const void *to, struct gpu **gpu)
{
	int at = 0;

	pthread_mutex_lock(&lock);
	while (at < BUFFERS && known[at].address != from)
		at++;
	if (at < BUFFERS && !from)
		known[at].gpu = *gpu;
	if (at < BUFFERS) {
		known[at].address = to;
		*gpu = known[at].gpu;
	}
	pthread_mutex_unlock(&lock);
	return !current ? INVALID_CONTEXT : at == BUFFERS ? INVALID_VALUE : 0;
}

static int make(void **handle)
{
	*handle = calloc(1, 1);
	return change(NULL, *handle, &(struct gpu *){ current });
}

static int destroy(void *handle)
{
	struct gpu *gpu = NULL;

	if (change(handle, NULL, &gpu) || gpu != current)
		abort();
	free(handle);
	return 0;
}

static void __attribute__((destructor)) refuse_leaks(void)
{
	for (int i = 0; i < BUFFERS; i++)
		if (known[i].address)
			abort();
}

int cuInit(unsigned int flags)
{
	return 0;
}

int cuGetErrorString(int result, const char **text)
{
	*text = "refused by the stand-in";
	return 0;
}

int cuDeviceGetByPCIBusId(int *device, const char *bus)
{
	*device = !strcmp(bus, "0000:02:00.0");
	return *device || !strcmp(bus, "0000:01:00.0") ? 0 : INVALID_DEVICE;
}

int cuDeviceCanAccessPeer(int *possible, int device, int peer)
{
	*possible = !getenv("FAKE_CUDA_NO_PEERS");
	return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
	*context = &gpus[device];
	return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
	return 0;
}

int cuCtxSetCurrent(void *context)
{
	current = context;
	return 0;
}

int cuCtxEnablePeerAccess(void *peer, unsigned int flags)
{
	if (!current || peer == current)
		return INVALID_CONTEXT;
	return __atomic_exchange_n(&current->peer_open, 1, __ATOMIC_SEQ_CST) ?
		       PEER_ACCESS_ALREADY_ENABLED :
		       0;
}

int cuMemAlloc_v2(void **address, size_t bytes)
{
	return make(address);
}

int cuMemFree_v2(void *address)
{
	return destroy(address);
}

int cuMemHostRegister_v2(void *address, size_t bytes, unsigned int flags)
{
	return change(NULL, address, &(struct gpu *){ NULL });
}

int cuMemHostUnregister(void *address)
{
	return change(address, NULL, &(struct gpu *){ NULL });
}

int cuStreamCreate(void **stream, unsigned int flags)
{
	return make(stream);
}

int cuStreamDestroy_v2(void *stream)
{
	return destroy(stream);
}

int cuStreamSynchronize(void *stream)
{
	usleep(atoi(getenv("FAKE_CUDA_COPY_US") ?: "1000"));
	return 0;
}

int cuMemcpyAsync(void *to, const void *from, size_t bytes, void *stream)
{
	struct gpu *ends[2] = {}, *driver = NULL;
	int result = change(to, to, &ends[0])		  ?:
			     change(from, from, &ends[1]) ?:
			     change(stream, stream, &driver);

	if (!result &&
	    (driver != current || (driver != ends[0] && driver != ends[1])))
		return INVALID_CONTEXT;
	if (!result && ends[0] && ends[1] &&
	    !__atomic_load_n(&driver->peer_open, __ATOMIC_SEQ_CST))
		return PEER_ACCESS_NOT_ENABLED;
	return result;
}
