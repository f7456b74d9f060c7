// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Compiles only if abi.h agrees with NCCL's headers: in constants, in the size of
 * each structure, and in the offset and type of each member.
 */
#include <nccl/abi.h>
#include <nccl_net.h>
#include <nccl_tuner.h>
#include <type_traits>

/* Our int may be an enum of NCCL's, and our void * a pointer to anything. */
template <class Ours, class Theirs> struct agree {
	static constexpr bool value =
		std::is_same_v<Ours, Theirs> ||
		(std::is_same_v<Ours, int> && std::is_enum_v<Theirs> &&
		 sizeof(int) == sizeof(Theirs));
};

template <class Ours, class Theirs>
struct agree<Ours *, Theirs *> : agree<Ours, Theirs> {
};

template <class Theirs> struct agree<void *, Theirs *> : std::true_type {
};

template <class R, class... A, class S, class... B>
struct agree<R(A...), S(B...)> : std::conjunction<agree<R, S>, agree<A, B>...> {
};

template <class R, class... A, class S, class... B>
struct agree<R(A..., ...), S(B..., ...)> : agree<R(A...), S(B...)> {
};

/* MEMBERS is a list of M(ours, theirs). */
#define STRUCTURE(ours, theirs, MEMBERS)                                  \
	template <> struct agree<ours, theirs> : std::true_type {         \
		using Ours = ours;                                        \
		using Theirs = theirs;                                    \
		static_assert(sizeof(Ours) == sizeof(Theirs), #theirs);   \
		MEMBERS                                                   \
	}

#define M(ours, theirs)                                                       \
	static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) &&     \
			      agree<decltype(Ours::ours),                     \
				    decltype(((Theirs *)0)->theirs)>::value,         \
		      #theirs);

#define SAME(ours, theirs) static_assert((long)(ours) == (long)(theirs), #theirs)

/* clang-format off */
SAME(NCCL_HANDLE_BYTES, NCCL_NET_HANDLE_MAXSIZE);
SAME(NCCL_REQUESTS, NCCL_NET_MAX_REQUESTS);
SAME(NCCL_HOST_MEMORY, NCCL_PTR_HOST);
SAME(NCCL_NO_ID, NCCL_NET_ID_UNDEF);
SAME(NCCL_LEVEL_WARN, NCCL_LOG_WARN);
SAME(NCCL_LEVEL_INFO, NCCL_LOG_INFO);
SAME(NCCL_TOPIC_INIT, NCCL_INIT);
SAME(NCCL_TOPIC_NET, NCCL_NET);
SAME(NCCL_OK, ncclSuccess);
SAME(NCCL_SYSTEM_ERROR, ncclSystemError);
SAME(NCCL_INVALID_ARGUMENT, ncclInvalidArgument);
SAME(NCCL_INVALID_USAGE, ncclInvalidUsage);
SAME(NCCL_REMOTE_ERROR, ncclRemoteError);
SAME(NCCL_INT8, ncclInt8);
SAME(NCCL_UINT8, ncclUint8);
SAME(NCCL_INT32, ncclInt32);
SAME(NCCL_UINT32, ncclUint32);
SAME(NCCL_INT64, ncclInt64);
SAME(NCCL_UINT64, ncclUint64);
SAME(NCCL_FLOAT16, ncclFloat16);
SAME(NCCL_FLOAT32, ncclFloat32);
SAME(NCCL_FLOAT64, ncclFloat64);
SAME(NCCL_BFLOAT16, ncclBfloat16);
SAME(NCCL_SUM, ncclSum);
SAME(NCCL_PRODUCT, ncclProd);
SAME(NCCL_MAX, ncclMax);
SAME(NCCL_MIN, ncclMin);
SAME(NCCL_ALLGATHER, ncclFuncAllGather);
SAME(NCCL_REDUCE_SCATTER, ncclFuncReduceScatter);
SAME(NCCL_ALLREDUCE, ncclFuncAllReduce);
SAME(NCCL_TREE, NCCL_ALGO_TREE);
SAME(NCCL_RING, NCCL_ALGO_RING);
SAME(NCCL_COLLNET_DIRECT, NCCL_ALGO_COLLNET_DIRECT);
SAME(NCCL_COLLNET_CHAIN, NCCL_ALGO_COLLNET_CHAIN);
SAME(NCCL_NVLINK_SHARP, NCCL_ALGO_NVLS);
SAME(NCCL_SIMPLE, NCCL_PROTO_SIMPLE);
SAME(NCCL_RULED_OUT, NCCL_ALGO_PROTO_IGNORE);
/* The plugin leaves a device's offload 0. */
SAME(0, NCCL_NET_DEVICE_HOST);

#define DEVICE_V6 M(name, name) M(pci_path, pciPath) M(guid, guid) \
	M(memory_kinds, ptrSupport) M(mbps, speed) M(port, port) M(latency_us, latency) \
	M(connections_max, maxComms) M(grouped_receives_max, maxRecvs)
#define DEVICE_V8 DEVICE_V6 M(registers_globally, regIsGlobal) M(offload, netDeviceType) \
	M(offload_version, netDeviceVersion)
#define DEVICE_V9 DEVICE_V8 M(needs_flush, forceFlush) M(port_count, vProps.ndevs) \
	M(ports, vProps.devs) M(message_bytes_max, maxP2pBytes) \
	M(collective_bytes_max, maxCollBytes)
#define DEVICE_V11 DEVICE_V9 M(multi_requests_max, maxMultiRequestSize)

STRUCTURE(nccl_device_v6, ncclNetProperties_v6_t, DEVICE_V6);
STRUCTURE(nccl_device_v8, ncclNetProperties_v8_t, DEVICE_V8);
STRUCTURE(nccl_device_v9, ncclNetProperties_v9_t, DEVICE_V9);
STRUCTURE(nccl_device_v9, ncclNetProperties_v10_t, DEVICE_V9);
STRUCTURE(nccl_device_v11, ncclNetProperties_v11_t, DEVICE_V11);
STRUCTURE(nccl_device_v12, ncclNetProperties_v12_t, DEVICE_V11 M(rail, railId) M(plane, planeId));

#define BOTH M(name, name) M(init, init) M(devices, devices) M(describe, getProperties) \
	M(listen, listen) M(connect, connect) M(register_memory, regMr) \
	M(register_dma_buf, regMrDmaBuf) M(deregister_memory, deregMr) M(flush, iflush) \
	M(test, test) M(close_listen, closeListen)
#define NET_V6 BOTH M(accept, accept) M(send, isend) M(recv, irecv) M(close_send, closeSend) \
	M(close_recv, closeRecv)
#define NET_V8 NET_V6 M(offload_region, getDeviceMr) M(offload_consumed, irecvConsumed)
#define NET_V9 NET_V8 M(merge_devices, makeVDevice)
#define NET_V11 NET_V9 M(finalize, finalize) M(hint, setNetAttr)

STRUCTURE(nccl_net_v6, ncclNet_v6_t, NET_V6);
STRUCTURE(nccl_net_v8, ncclNet_v8_t, NET_V8);
STRUCTURE(nccl_net_v9, ncclNet_v9_t, NET_V9);
STRUCTURE(nccl_net_v10, ncclNet_v10_t, NET_V9);
STRUCTURE(nccl_net_v11, ncclNet_v11_t, NET_V11);
STRUCTURE(nccl_net_v12, ncclNet_v12_t, NET_V11);

#define PART M(region, mhandle) M(data, address) M(bytes, size)

STRUCTURE(nccl_part_v8, ncclNetSGE_v8_t, PART);
STRUCTURE(nccl_part_v9, ncclNetSGE_v9_t, PART);
STRUCTURE(nccl_part_v9, ncclNetSGE_v10_t, PART);
STRUCTURE(nccl_part_v9, ncclNetSGE_v11_t, PART);
STRUCTURE(nccl_part_v9, ncclNetSGE_v12_t, PART);

#define COLL_V6 BOTH M(supports, reduceSupport) M(allreduce, iallreduce) M(close, closeColl)
#define COLL_V8 COLL_V6 M(allgather, iallgather) M(reduce_scatter, ireducescatter)
#define COLL_V9 COLL_V8 M(merge_devices, makeVDevice)
#define COLL_V11 COLL_V9 M(finalize, finalize)

STRUCTURE(nccl_coll_v6, ncclCollNet_v6_t, COLL_V6);
STRUCTURE(nccl_coll_v8, ncclCollNet_v8_t, COLL_V8);
STRUCTURE(nccl_coll_v9, ncclCollNet_v9_t, COLL_V9);
STRUCTURE(nccl_coll_v9, ncclCollNet_v10_t, COLL_V9);
STRUCTURE(nccl_coll_v11, ncclCollNet_v11_t, COLL_V11);
STRUCTURE(nccl_coll_v12, ncclCollNet_v12_t, COLL_V11);

#define TUNER M(name, name) M(init, init) M(choose, getCollInfo)

STRUCTURE(nccl_tuner_v2, ncclTuner_v2_t, TUNER M(finalize, destroy));
STRUCTURE(nccl_tuner_v3, ncclTuner_v3_t, TUNER M(finalize, destroy));
STRUCTURE(nccl_tuner_v4, ncclTuner_v4_t, TUNER M(finalize, destroy));
STRUCTURE(nccl_tuner_v5, ncclTuner_v5_t, TUNER M(finalize, finalize));
STRUCTURE(nccl_tuner_v6, ncclTuner_v6_t, TUNER M(finalize, finalize) M(chunk_bytes, getChunkSize));
/* clang-format on */
