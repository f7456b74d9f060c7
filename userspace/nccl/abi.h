/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * NCCL's plugin interfaces, as far as the plugin uses them. An argument that it
 * ignores is a void pointer. selftests/nccl/headers_test.sh compares all of this
 * with NCCL's own headers.
 */
#ifndef INA_NCCL_ABI_H
#define INA_NCCL_ABI_H

#include <stddef.h>
#include <stdint.h>

#define NCCL_HANDLE_BYTES 128
#define NCCL_REQUESTS 32 /* in flight on one connection */
#define NCCL_HOST_MEMORY 1
#define NCCL_NO_ID (-1)

#define NCCL_LEVEL_WARN 2
#define NCCL_LEVEL_INFO 3
#define NCCL_TOPIC_INIT 0x1UL
#define NCCL_TOPIC_NET 0x10UL

enum nccl_result {
	NCCL_OK = 0,
	NCCL_SYSTEM_ERROR = 2,
	NCCL_INVALID_ARGUMENT = 4,
	NCCL_INVALID_USAGE = 5,
	NCCL_REMOTE_ERROR = 6,
};

enum nccl_type {
	NCCL_INT8,
	NCCL_UINT8,
	NCCL_INT32,
	NCCL_UINT32,
	NCCL_INT64,
	NCCL_UINT64,
	NCCL_FLOAT16,
	NCCL_FLOAT32,
	NCCL_FLOAT64,
	NCCL_BFLOAT16,
};

enum nccl_op {
	NCCL_SUM,
	NCCL_PRODUCT,
	NCCL_MAX,
	NCCL_MIN,
};

enum nccl_collective {
	NCCL_ALLGATHER = 2,
	NCCL_REDUCE_SCATTER,
	NCCL_ALLREDUCE,
};

/* The rows of the tuner's table of costs. NCCL gives -1 for what it cannot run. */
enum nccl_algorithm {
	NCCL_TREE,
	NCCL_RING,
	NCCL_COLLNET_DIRECT,
	NCCL_COLLNET_CHAIN,
	NCCL_NVLINK_SHARP, /* goes through CollNet between hosts */
};

#define NCCL_SIMPLE 2 /* the column of the one protocol that CollNet has */
#define NCCL_RULED_OUT (-1.0F)

typedef void (*nccl_logger)(int level, unsigned long topics, const char *file,
			    int line, const char *format, ...);

/* A device. Each macro is a run of members that several versions have. */

#define NCCL_DEVICE_IDENTITY \
	char *name;          \
	char *pci_path;      \
	uint64_t guid;       \
	int memory_kinds

#define NCCL_DEVICE_LINK     \
	int mbps;            \
	int port;            \
	float latency_us;    \
	int connections_max; \
	int grouped_receives_max

#define NCCL_DEVICE_V9(ports_max)  \
	NCCL_DEVICE_IDENTITY;      \
	int registers_globally;    \
	int needs_flush;           \
	NCCL_DEVICE_LINK;          \
	int offload;               \
	int offload_version;       \
	int port_count;            \
	int ports[ports_max];      \
	size_t message_bytes_max;  \
	size_t collective_bytes_max

struct nccl_device_v6 {
	NCCL_DEVICE_IDENTITY;
	NCCL_DEVICE_LINK;
};

struct nccl_device_v8 {
	NCCL_DEVICE_IDENTITY;
	int registers_globally;

	NCCL_DEVICE_LINK;
	int offload;
	int offload_version;
};

/* Version 10 has the same. */
struct nccl_device_v9 {
	NCCL_DEVICE_V9(4);
};

struct nccl_device_v11 {
	NCCL_DEVICE_V9(4);
	int multi_requests_max;
};

struct nccl_device_v12 {
	NCCL_DEVICE_V9(8);
	int multi_requests_max;
	int16_t rail;
	int16_t plane;
};

/* Functions, each named for the first version that has its form. */

typedef int nccl_register_v6(void *comm, void *data, int bytes, int kind,
			     void **region);
typedef int nccl_register_v8(void *comm, void *data, size_t bytes, int kind,
			     void **region);
typedef int nccl_register_dma_buf(void *comm, void *data, size_t bytes,
				  int kind, uint64_t offset, int fd,
				  void **region);

typedef int nccl_deregister(void *comm, void *region);
typedef int nccl_close(void *object);

typedef int nccl_net_init_v11(void **context, uint64_t id, void *config,
			      nccl_logger logger, void *profiler);
typedef int nccl_connect_v6(int dev, void *handle, void **comm);
typedef int nccl_connect_v8(int dev, void *handle, void **comm, void *offload);
typedef int nccl_connect_v10(int dev, void *config, void *handle, void **comm,
			     void *offload);
typedef int nccl_connect_v11(void *context, int dev, void *handle, void **comm,
			     void *offload);
typedef int nccl_send_v6(void *comm, void *data, int bytes, int tag,
			 void *region, void **request);
typedef int nccl_send_v9(void *comm, void *data, size_t bytes, int tag,
			 void *region, void **request);
typedef int nccl_send_v10(void *comm, void *data, size_t bytes, int tag,
			  void *region, void *profile, void **request);
typedef int nccl_recv_v6(void *comm, int count, void **data, int *bytes,
			 int *tags, void **regions, void **request);
typedef int nccl_recv_v9(void *comm, int count, void **data, size_t *bytes,
			 int *tags, void **regions, void **request);
typedef int nccl_recv_v10(void *comm, int count, void **data, size_t *bytes,
			  int *tags, void **regions, void **profiles,
			  void **request);
typedef int nccl_net_flush(void *comm, int count, void **data, int *bytes,
			   void **regions, void **request);

struct nccl_part_v8 {
	void *region;
	void *data;
	uint32_t bytes;
};

struct nccl_part_v9 {
	void *region;
	void *data;
	size_t bytes;
};

typedef int nccl_coll_connect(void **handles, int size, int rank,
			      void *listener, void **comm);
typedef int nccl_allreduce_v6(void *comm, void *send, void *recv, int count,
			      int type, int op, void *send_region,
			      void *recv_region, void **request);
typedef int nccl_allreduce_v9(void *comm, void *send, void *recv, size_t count,
			      int type, int op, void *send_region,
			      void *recv_region, void **request);
typedef int nccl_allgather_v8(void *comm, void *send, int count,
			      struct nccl_part_v8 *recv, size_t rank_bytes,
			      size_t offset, size_t bytes, void *send_region,
			      void **request);
typedef int nccl_allgather_v9(void *comm, void *send, int count,
			      struct nccl_part_v9 *recv, size_t rank_bytes,
			      size_t offset, size_t bytes, void *send_region,
			      void **request);
typedef int nccl_reduce_scatter_v8(void *comm, int count,
				   struct nccl_part_v8 *send, void *recv,
				   size_t rank_bytes, size_t offset,
				   size_t bytes, int type, int op,
				   void *recv_region, void **request);
typedef int nccl_reduce_scatter_v9(void *comm, int count,
				   struct nccl_part_v9 *send, void *recv,
				   size_t rank_bytes, size_t offset,
				   size_t bytes, int type, int op,
				   void *recv_region, void **request);
typedef int nccl_coll_flush(void *comm, void *data, int bytes, void *region,
			    void **request);

/* @costs is really float[algorithms][protocols]. */
typedef int nccl_choose_v2(void *context, int collective, size_t bytes,
			   int has_collnet, int has_nvls, int calls,
			   int *algorithm, int *protocol, int *channels);
typedef int nccl_choose_v3(void *context, int collective, size_t bytes,
			   int calls, float **costs, int algorithms,
			   int protocols, int *channels);
typedef int nccl_choose_v4(void *context, int collective, size_t bytes,
			   int calls, float **costs, int algorithms,
			   int protocols, int registered, int *channels);
typedef int nccl_tuner_init_v2(size_t ranks, size_t hosts, nccl_logger logger,
			       void **context);
typedef int nccl_tuner_init_v5(void **context, uint64_t id, size_t ranks,
			       size_t hosts, nccl_logger logger, void *domains,
			       void *constants);

/* The point-to-point network and CollNet. */

#define NCCL_DECLARE_DEVICES(version) \
	int (*devices)(int *count); \
	int (*describe)(int dev, struct nccl_device_##version *device)

#define NCCL_DECLARE_MEMORY(version) \
	nccl_register_##version *register_memory; \
	nccl_register_dma_buf *register_dma_buf; \
	nccl_deregister *deregister_memory

#define NCCL_DECLARE_NET_TRANSFERS(version) \
	nccl_send_##version *send; \
	nccl_recv_##version *recv; \
	nccl_net_flush *flush; \
	int (*test)(void *request, int *done, int *bytes); \
	nccl_close *close_send; \
	nccl_close *close_recv; \
	nccl_close *close_listen

#define NCCL_DECLARE_NET_SINCE_V8(version) \
	int (*accept)(void *listener, void **comm, void *offload); \
	NCCL_DECLARE_MEMORY(v8); \
	NCCL_DECLARE_NET_TRANSFERS(version); \
	int (*offload_region)(void *comm, void *region, void **copy); \
	int (*offload_consumed)(void *comm, int count, void *request)

struct nccl_net_v6 {
	const char *name;
	int (*init)(nccl_logger logger);
	NCCL_DECLARE_DEVICES(v6);
	int (*listen)(int dev, void *handle, void **listener);
	nccl_connect_v6 *connect;
	int (*accept)(void *listener, void **comm);
	NCCL_DECLARE_MEMORY(v6);
	NCCL_DECLARE_NET_TRANSFERS(v6);
};

struct nccl_net_v8 {
	const char *name;
	int (*init)(nccl_logger logger);
	NCCL_DECLARE_DEVICES(v8);
	int (*listen)(int dev, void *handle, void **listener);
	nccl_connect_v8 *connect;
	NCCL_DECLARE_NET_SINCE_V8(v6);
};

struct nccl_net_v9 {
	const char *name;
	int (*init)(nccl_logger logger);
	NCCL_DECLARE_DEVICES(v9);
	int (*listen)(int dev, void *handle, void **listener);
	nccl_connect_v8 *connect;
	NCCL_DECLARE_NET_SINCE_V8(v9);
	int (*merge_devices)(int *dev, void *ports);
};

struct nccl_net_v10 {
	const char *name;
	int (*init)(nccl_logger logger, void *profiler);
	NCCL_DECLARE_DEVICES(v9);
	int (*listen)(int dev, void *handle, void **listener);
	nccl_connect_v10 *connect;
	NCCL_DECLARE_NET_SINCE_V8(v10);
	int (*merge_devices)(int *dev, void *ports);
};

#define NCCL_DECLARE_NET_V11(version) \
	const char *name; \
	nccl_net_init_v11 *init; \
	NCCL_DECLARE_DEVICES(version); \
	int (*listen)(void *context, int dev, void *handle, void **listener); \
	nccl_connect_v11 *connect; \
	NCCL_DECLARE_NET_SINCE_V8(v10); \
	int (*merge_devices)(int *dev, void *ports); \
	int (*finalize)(void *context); \
	int (*hint)(void *context, void *traffic)

struct nccl_net_v11 {
	NCCL_DECLARE_NET_V11(v11);
};

struct nccl_net_v12 {
	NCCL_DECLARE_NET_V11(v12);
};

#define NCCL_DECLARE_COLL_CALLS(memory_version, version) \
	nccl_coll_connect *connect; \
	int (*supports)(int type, int op, int *supported); \
	NCCL_DECLARE_MEMORY(memory_version); \
	nccl_allreduce_##version *allreduce

#define NCCL_DECLARE_COLL_WINDOWS(version) \
	nccl_allgather_##version *allgather; \
	nccl_reduce_scatter_##version *reduce_scatter

#define NCCL_DECLARE_COLL_ENDING() \
	nccl_coll_flush *flush; \
	int (*test)(void *request, int *done, int *bytes); \
	nccl_close *close; \
	nccl_close *close_listen

struct nccl_coll_v6 {
	const char *name;
	int (*init)(nccl_logger logger);
	NCCL_DECLARE_DEVICES(v6);
	int (*listen)(int dev, void *handle, void **listener);
	NCCL_DECLARE_COLL_CALLS(v6, v6);
	NCCL_DECLARE_COLL_ENDING();
};

struct nccl_coll_v8 {
	const char *name;
	int (*init)(nccl_logger logger);
	NCCL_DECLARE_DEVICES(v8);
	int (*listen)(int dev, void *handle, void **listener);
	NCCL_DECLARE_COLL_CALLS(v8, v6);
	NCCL_DECLARE_COLL_WINDOWS(v8);
	NCCL_DECLARE_COLL_ENDING();
};

/* Version 10 has the same. */
struct nccl_coll_v9 {
	const char *name;
	int (*init)(nccl_logger logger);
	NCCL_DECLARE_DEVICES(v9);
	int (*listen)(int dev, void *handle, void **listener);
	NCCL_DECLARE_COLL_CALLS(v8, v9);
	NCCL_DECLARE_COLL_WINDOWS(v9);
	NCCL_DECLARE_COLL_ENDING();
	int (*merge_devices)(int *dev, void *ports);
};

#define NCCL_DECLARE_COLL_V11(version) \
	const char *name; \
	int (*init)(void **context, uint64_t id, nccl_logger logger); \
	NCCL_DECLARE_DEVICES(version); \
	int (*listen)(void *context, int dev, void *handle, void **listener); \
	NCCL_DECLARE_COLL_CALLS(v8, v9); \
	NCCL_DECLARE_COLL_WINDOWS(v9); \
	NCCL_DECLARE_COLL_ENDING(); \
	int (*merge_devices)(int *dev, void *ports); \
	int (*finalize)(void *context)

struct nccl_coll_v11 {
	NCCL_DECLARE_COLL_V11(v11);
};

struct nccl_coll_v12 {
	NCCL_DECLARE_COLL_V11(v12);
};

/* The tuner. */

#define NCCL_DECLARE_TUNER(init_version, version) \
	const char *name; \
	nccl_tuner_init_##init_version *init; \
	nccl_choose_##version *choose; \
	int (*finalize)(void *context)

struct nccl_tuner_v2 {
	NCCL_DECLARE_TUNER(v2, v2);
};

struct nccl_tuner_v3 {
	NCCL_DECLARE_TUNER(v2, v3);
};

struct nccl_tuner_v4 {
	NCCL_DECLARE_TUNER(v2, v4);
};

struct nccl_tuner_v5 {
	NCCL_DECLARE_TUNER(v5, v4);
};

struct nccl_tuner_v6 {
	NCCL_DECLARE_TUNER(v5, v4);
	int (*chunk_bytes)(void *context, int collective, size_t bytes,
			   int algorithm, int protocol, int channels,
			   size_t *chunk);
};

/* What NCCL looks up. It takes the newest version of each that it knows. */
extern const struct nccl_net_v6 ncclNetPlugin_v6;
extern const struct nccl_net_v8 ncclNetPlugin_v8;
extern const struct nccl_net_v9 ncclNetPlugin_v9;
extern const struct nccl_net_v10 ncclNetPlugin_v10;
extern const struct nccl_net_v11 ncclNetPlugin_v11;
extern const struct nccl_net_v12 ncclNetPlugin_v12;
extern const struct nccl_coll_v6 ncclCollNetPlugin_v6;
extern const struct nccl_coll_v8 ncclCollNetPlugin_v8;
extern const struct nccl_coll_v9 ncclCollNetPlugin_v9, ncclCollNetPlugin_v10;
extern const struct nccl_coll_v11 ncclCollNetPlugin_v11;
extern const struct nccl_coll_v12 ncclCollNetPlugin_v12;
extern const struct nccl_tuner_v2 ncclTunerPlugin_v2;
extern const struct nccl_tuner_v3 ncclTunerPlugin_v3;
extern const struct nccl_tuner_v4 ncclTunerPlugin_v4;
extern const struct nccl_tuner_v5 ncclTunerPlugin_v5;
extern const struct nccl_tuner_v6 ncclTunerPlugin_v6;

#endif /* INA_NCCL_ABI_H */
