// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <util/must.h>
#include <dlfcn.h>
#include <string.h>

#include "loader.h"

struct nccl_net_v12 net;
struct nccl_coll_v12 coll;
char last_warning[1024];

static int loaded;

static const union {
	struct nccl_net_v6 v6;
	struct nccl_net_v8 v8;
	struct nccl_net_v9 v9;
	struct nccl_net_v10 v10;
	struct nccl_net_v11 v11;
	struct nccl_net_v12 v12;
} *old_net;

static const union {
	struct nccl_coll_v6 v6;
	struct nccl_coll_v8 v8;
	struct nccl_coll_v9 v9;
	struct nccl_coll_v11 v11;
	struct nccl_coll_v12 v12;
} *old_coll;

/* A member that has one type in all versions before 11. */
#define NET(member)                             \
	(loaded == 6 ? old_net->v6.member :     \
	 loaded == 8 ? old_net->v8.member :     \
	 loaded == 9 ? old_net->v9.member :     \
		       old_net->v10.member)
#define COLL(member)                            \
	(loaded == 6 ? old_coll->v6.member :    \
	 loaded == 8 ? old_coll->v8.member :    \
		       old_coll->v9.member)

void nccl_logs(int level, unsigned long topics, const char *file, int line,
	       const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = must_vformat(format, args);
	va_end(args);
	if (level == NCCL_LEVEL_WARN)
		snprintf(last_warning, sizeof(last_warning), "%s", text);
	fprintf(stderr, "NCCL %s %s\n",
		level == NCCL_LEVEL_WARN ? "WARN" : "INFO", text);
	free(text);
}

void *plugin_symbol(const char *kind, int version)
{
	void *library = dlopen("libnccl-net-ina.so", RTLD_NOW | RTLD_LOCAL);
	char name[64];
	void *symbol;

	snprintf(name, sizeof(name), "nccl%sPlugin_v%d", kind, version);
	symbol = library ? dlsym(library, name) : NULL;
	if (!symbol)
		errx(1, "%s", dlerror());
	return symbol;
}

/* A guard after the device shows a plugin that fills a larger one. */
#define DESCRIBE(version, function)                                       \
	({                                                                \
		struct {                                                  \
			struct nccl_device_##version device;              \
			long guard;                                       \
		} got = { .guard = -1 };                                  \
		int result = (function)(dev, &got.device);                \
									  \
		if (got.guard != -1)                                      \
			errx(1, "the plugin writes past a device");       \
		*to = (struct nccl_device_v12){                           \
			.name = got.device.name,                          \
			.memory_kinds = got.device.memory_kinds,          \
			.mbps = got.device.mbps,                          \
			.grouped_receives_max =                           \
				got.device.grouped_receives_max,          \
		};                                                        \
		result;                                                   \
	})

static int net_describe(int dev, struct nccl_device_v12 *to)
{
	return loaded == 6  ? DESCRIBE(v6, old_net->v6.describe) :
	       loaded == 8  ? DESCRIBE(v8, old_net->v8.describe) :
	       loaded == 9  ? DESCRIBE(v9, old_net->v9.describe) :
	       loaded == 10 ? DESCRIBE(v9, old_net->v10.describe) :
			      DESCRIBE(v11, old_net->v11.describe);
}

static int coll_describe(int dev, struct nccl_device_v12 *to)
{
	return loaded == 6 ? DESCRIBE(v6, old_coll->v6.describe) :
	       loaded == 8 ? DESCRIBE(v8, old_coll->v8.describe) :
	       loaded < 11 ? DESCRIBE(v9, old_coll->v9.describe) :
			     DESCRIBE(v11, old_coll->v11.describe);
}

static int net_init(void **context, uint64_t id, void *config,
		    nccl_logger logger, void *profiler)
{
	return loaded == 10 ? old_net->v10.init(logger, profiler) :
			      old_net->v6.init(logger);
}

static int net_listen(void *context, int dev, void *handle, void **listener)
{
	return NET(listen)(dev, handle, listener);
}

static int net_connect(void *context, int dev, void *handle, void **comm,
		       void *offload)
{
	return loaded == 6 ?
		       old_net->v6.connect(dev, handle, comm) :
	       loaded < 10 ?
		       old_net->v8.connect(dev, handle, comm, offload) :
		       old_net->v10.connect(dev, NULL, handle, comm, offload);
}

static int net_accept(void *listener, void **comm, void *offload)
{
	return loaded == 6 ? old_net->v6.accept(listener, comm) :
			     old_net->v8.accept(listener, comm, offload);
}

static int net_register(void *comm, void *data, size_t bytes, int kind,
			void **region)
{
	if (loaded == 6)
		return old_net->v6.register_memory(comm, data, bytes, kind,
						   region);
	return old_net->v8.register_memory(comm, data, bytes, kind, region);
}

static int net_send(void *comm, void *data, size_t bytes, int tag, void *region,
		    void *profile, void **request)
{
	if (loaded == 10)
		return old_net->v10.send(comm, data, bytes, tag, region,
					 profile, request);
	if (loaded == 9)
		return old_net->v9.send(comm, data, bytes, tag, region,
					request);
	return old_net->v6.send(comm, data, bytes, tag, region, request);
}

static int net_recv(void *comm, int count, void **data, size_t *bytes,
		    int *tags, void **regions, void **profiles, void **request)
{
	if (loaded == 10)
		return old_net->v10.recv(comm, count, data, bytes, tags,
					 regions, profiles, request);
	if (loaded == 9)
		return old_net->v9.recv(comm, count, data, bytes, tags, regions,
					request);
	return old_net->v6.recv(comm, count, data, &(int){ *bytes }, tags,
				regions, request);
}

static int coll_init(void **context, uint64_t id, nccl_logger logger)
{
	return COLL(init)(logger);
}

static int coll_listen(void *context, int dev, void *handle, void **listener)
{
	return COLL(listen)(dev, handle, listener);
}

static int coll_register(void *comm, void *data, size_t bytes, int kind,
			 void **region)
{
	if (loaded == 6)
		return old_coll->v6.register_memory(comm, data, bytes, kind,
						    region);
	return old_coll->v8.register_memory(comm, data, bytes, kind, region);
}

static int allreduce_v6(void *comm, void *send, void *recv, size_t count,
			int type, int op, void *send_region, void *recv_region,
			void **request)
{
	return old_coll->v6.allreduce(comm, send, recv, count, type, op,
				      send_region, recv_region, request);
}

static int allgather_v8(void *comm, void *send, int count,
			struct nccl_part_v9 *recv, size_t rank_bytes,
			size_t offset, size_t bytes, void *region,
			void **request)
{
	struct nccl_part_v8 part = { recv->region, recv->data, recv->bytes };

	return old_coll->v8.allgather(comm, send, count, &part, rank_bytes,
				      offset, bytes, region, request);
}

static int reduce_scatter_v8(void *comm, int count, struct nccl_part_v9 *send,
			     void *recv, size_t rank_bytes, size_t offset,
			     size_t bytes, int type, int op, void *region,
			     void **request)
{
	struct nccl_part_v8 part = { send->region, send->data, send->bytes };

	return old_coll->v8.reduce_scatter(comm, count, &part, recv, rank_bytes,
					   offset, bytes, type, op, region,
					   request);
}

static int finalize(void *context)
{
	return NCCL_OK;
}

static void adapt(void)
{
	net = (struct nccl_net_v12){
		.name = NET(name),
		.init = net_init,
		.devices = NET(devices),
		.listen = net_listen,
		.connect = net_connect,
		.accept = net_accept,
		.register_memory = net_register,
		.deregister_memory = NET(deregister_memory),
		.send = net_send,
		.recv = net_recv,
		.test = NET(test),
		.close_send = NET(close_send),
		.close_recv = NET(close_recv),
		.close_listen = NET(close_listen),
		.finalize = finalize,
	};
	coll = (struct nccl_coll_v12){
		.name = COLL(name),
		.init = coll_init,
		.devices = COLL(devices),
		.listen = coll_listen,
		.connect = COLL(connect),
		.supports = COLL(supports),
		.register_memory = coll_register,
		.deregister_memory = COLL(deregister_memory),
		.allreduce = loaded < 9 ? allreduce_v6 : old_coll->v9.allreduce,
		.test = COLL(test),
		.close = COLL(close),
		.close_listen = COLL(close_listen),
		.finalize = finalize,
	};
	if (loaded == 6)
		return;
	coll.allgather = loaded == 8 ? allgather_v8 : old_coll->v9.allgather;
	coll.reduce_scatter = loaded == 8 ? reduce_scatter_v8 :
					    old_coll->v9.reduce_scatter;
}

int load_plugin(int version)
{
	void *context;

	loaded = version;
	old_net = plugin_symbol("Net", version);
	old_coll = plugin_symbol("CollNet", version);
	if (version < 11) {
		adapt();
	} else {
		net = old_net->v12;
		coll = old_coll->v12;
	}
	if (version < 12) {
		net.describe = net_describe;
		coll.describe = coll_describe;
	}
	return net.init(&context, 1, &(int){ -1 }, nccl_logs, NULL) ?:
		       coll.init(&context, 1, nccl_logs);
}
