// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The network and CollNet in each version of NCCL's interface. A function is named
 * for the first version that has its form, and only passes its arguments on. A
 * negative int becomes a size that is refused as too large.
 */
#include "coll.h"
#include "net.h"
#include "tuner.h"

#define CONNECTIONS_MAX 65536

#define DESCRIBE(version, ...)                                                 \
	static int describe_##version(int dev, struct nccl_device_##version *to) \
	{                                                                      \
		struct device *device = plugin_device(dev);                    \
									       \
		if (device)                                                    \
			*to = (struct nccl_device_##version){                  \
				.name = device->name,                          \
				.pci_path = device->pci_path,                  \
				.guid = dev,                                   \
				.memory_kinds = NCCL_HOST_MEMORY,              \
				.mbps = device->mbps,                          \
				.connections_max = CONNECTIONS_MAX,            \
				.grouped_receives_max = 1,                     \
				__VA_ARGS__                                    \
			};                                                     \
		return device ? NCCL_OK : NCCL_INVALID_ARGUMENT;               \
	}

#define SINCE_V9                                     \
	.port_count = 1, .ports = { dev },           \
	.message_bytes_max = PLUGIN_BYTES_MAX,       \
	.collective_bytes_max = PLUGIN_BYTES_MAX

DESCRIBE(v6)
DESCRIBE(v8)
DESCRIBE(v9, SINCE_V9)
DESCRIBE(v11, SINCE_V9, .multi_requests_max = 1)
DESCRIBE(v12, SINCE_V9, .multi_requests_max = 1, .rail = NCCL_NO_ID,
	 .plane = NCCL_NO_ID)

static int register_v6(void *comm, void *data, int bytes, int kind,
		       void **region)
{
	return plugin_register(comm, data, bytes, kind, region);
}

static int finalize(void *context)
{
	return NCCL_OK;
}

static int net_init_v10(nccl_logger logger, void *profiler)
{
	return plugin_init(logger);
}

static int net_init_v11(void **context, uint64_t id, void *config,
			nccl_logger logger, void *profiler)
{
	*context = NULL;
	return plugin_init(logger);
}

static int net_listen_v11(void *context, int dev, void *handle, void **listener)
{
	return net_listen(dev, handle, listener);
}

static int connect_v8(int dev, void *handle, void **comm, void *offload)
{
	return net_connect(dev, handle, comm);
}

static int connect_v10(int dev, void *config, void *handle, void **comm,
		       void *offload)
{
	return net_connect(dev, handle, comm);
}

static int connect_v11(void *context, int dev, void *handle, void **comm,
		       void *offload)
{
	return net_connect(dev, handle, comm);
}

static int accept_v8(void *listener, void **comm, void *offload)
{
	return net_accept(listener, comm);
}

static int send_v6(void *comm, void *data, int bytes, int tag, void *region,
		   void **request)
{
	return net_post(comm, data, bytes, request);
}

static int send_v9(void *comm, void *data, size_t bytes, int tag, void *region,
		   void **request)
{
	return net_post(comm, data, bytes, request);
}

static int send_v10(void *comm, void *data, size_t bytes, int tag, void *region,
		    void *profile, void **request)
{
	return net_post(comm, data, bytes, request);
}

static int check_single(int count)
{
	if (count == 1)
		return NCCL_OK;
	return plugin_log(NCCL_INVALID_ARGUMENT,
			  "a call has %d buffers, and only one is supported",
			  count);
}

static int recv_v6(void *comm, int count, void **data, int *bytes, int *tags,
		   void **regions, void **request)
{
	return check_single(count) ?: net_post(comm, *data, *bytes, request);
}

static int recv_v9(void *comm, int count, void **data, size_t *bytes, int *tags,
		   void **regions, void **request)
{
	return check_single(count) ?: net_post(comm, *data, *bytes, request);
}

static int recv_v10(void *comm, int count, void **data, size_t *bytes,
		    int *tags, void **regions, void **profiles, void **request)
{
	return recv_v9(comm, count, data, bytes, tags, regions, request);
}

/* Host memory needs no flush. */
static int net_flush(void *comm, int count, void **data, int *bytes,
		     void **regions, void **request)
{
	*request = NULL;
	return NCCL_OK;
}

#define NET(device_version, transfer_version)                              \
	.name = PLUGIN_NAME, .devices = plugin_devices,                    \
	.describe = describe_##device_version,                             \
	.deregister_memory = net_deregister, .send = send_##transfer_version, \
	.recv = recv_##transfer_version, .flush = net_flush,               \
	.test = net_test, .close_send = net_close, .close_recv = net_close, \
	.close_listen = net_close_listen

#define NET_V8 .accept = accept_v8, .register_memory = plugin_register

#define NET_V11                                                     \
	NET_V8, .init = net_init_v11, .listen = net_listen_v11,     \
	.connect = connect_v11, .finalize = finalize

const struct nccl_net_v6 ncclNetPlugin_v6 = {
	NET(v6, v6),	      .init = plugin_init,
	.listen = net_listen, .connect = net_connect,
	.accept = net_accept, .register_memory = register_v6,
};

const struct nccl_net_v8 ncclNetPlugin_v8 = {
	NET(v8, v6),	       NET_V8,
	.init = plugin_init,   .listen = net_listen,
	.connect = connect_v8,
};

const struct nccl_net_v9 ncclNetPlugin_v9 = {
	NET(v9, v9),	       NET_V8,
	.init = plugin_init,   .listen = net_listen,
	.connect = connect_v8,
};

const struct nccl_net_v10 ncclNetPlugin_v10 = {
	NET(v9, v10),		NET_V8,
	.init = net_init_v10,	.listen = net_listen,
	.connect = connect_v10,
};

const struct nccl_net_v11 ncclNetPlugin_v11 = { NET(v11, v10), NET_V11 };
const struct nccl_net_v12 ncclNetPlugin_v12 = { NET(v12, v10), NET_V11 };

static int coll_init_v11(void **context, uint64_t id, nccl_logger logger)
{
	return net_init_v11(context, id, NULL, logger, NULL);
}

static int coll_listen_v11(void *context, int dev, void *handle,
			   void **listener)
{
	return coll_listen(dev, handle, listener);
}

static int allreduce_v6(void *comm, void *send, void *recv, int count, int type,
			int op, void *send_region, void *recv_region,
			void **request)
{
	return coll_allreduce(comm, send, recv, count, type, op, send_region,
			      recv_region, request);
}

/* NCCL always gives a window as one part. */
#define WINDOWS(version)                                                       \
	static int allgather_##version(                                        \
		void *comm, void *send, int count,                             \
		struct nccl_part_##version *recv, size_t rank_bytes,           \
		size_t offset, size_t bytes, void *send_region, void **request) \
	{                                                                      \
		struct coll_window window = { rank_bytes, offset, bytes };     \
									       \
		return check_single(count) ?:                                  \
		       coll_allgather(comm, send, recv->data, window, request); \
	}                                                                      \
									       \
	static int reduce_scatter_##version(                                   \
		void *comm, int count, struct nccl_part_##version *send,       \
		void *recv, size_t rank_bytes, size_t offset, size_t bytes,    \
		int type, int op, void *recv_region, void **request)           \
	{                                                                      \
		struct coll_window window = { rank_bytes, offset, bytes };     \
									       \
		return check_single(count) ?:                                  \
		       coll_reduce_scatter(comm, send->data, recv, window,     \
					   type, op, request);                 \
	}

WINDOWS(v8)
WINDOWS(v9)

static int coll_flush(void *comm, void *data, int bytes, void *region,
		      void **request)
{
	*request = NULL;
	return NCCL_OK;
}

#define COLL(device_version)                                                \
	.name = PLUGIN_NAME, .devices = plugin_devices,                     \
	.describe = describe_##device_version, .connect = coll_connect,     \
	.deregister_memory = coll_deregister, .flush = coll_flush,          \
	.test = coll_test, .close = coll_close,                             \
	.close_listen = coll_close_listen

#define COLL_V8(part_version)                                          \
	.supports = tuner_supports, .register_memory = plugin_register, \
	.allgather = allgather_##part_version,                         \
	.reduce_scatter = reduce_scatter_##part_version

#define COLL_V9                                                   \
	COLL(v9), COLL_V8(v9), .init = plugin_init,               \
	.listen = coll_listen, .allreduce = coll_allreduce

#define COLL_V11                                                       \
	COLL_V8(v9), .init = coll_init_v11, .listen = coll_listen_v11, \
	.allreduce = coll_allreduce, .finalize = finalize

const struct nccl_coll_v6 ncclCollNetPlugin_v6 = {
	COLL(v6),
	.init = plugin_init,
	.listen = coll_listen,
	.supports = coll_supports,
	.register_memory = register_v6,
	.allreduce = allreduce_v6,
};

const struct nccl_coll_v8 ncclCollNetPlugin_v8 = {
	COLL(v8),
	COLL_V8(v8),
	.init = plugin_init,
	.listen = coll_listen,
	.allreduce = allreduce_v6,
};

const struct nccl_coll_v9 ncclCollNetPlugin_v9 = { COLL_V9 };
const struct nccl_coll_v9 ncclCollNetPlugin_v10 = { COLL_V9 };
const struct nccl_coll_v11 ncclCollNetPlugin_v11 = { COLL(v11), COLL_V11 };
const struct nccl_coll_v12 ncclCollNetPlugin_v12 = { COLL(v12), COLL_V11 };
