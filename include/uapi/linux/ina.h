/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * AF_INA sockets: the k-th message received is the k-th messages sent by all
 * ranks of a job, combined word by word. See ina(7).
 */
#ifndef _UAPI_LINUX_INA_H
#define _UAPI_LINUX_INA_H

#include <linux/socket.h>
#include <linux/types.h>

/* Reserved for Ash, which Linux never implemented. */
#define AF_INA 18
#define PF_INA AF_INA
#define SOL_INA 0x494e

#define INA_RANKS_MAX 256
#define INA_ENDPOINTS_MAX 16
#define INA_MESSAGES_MAX 256 /* sent and not yet received, on one socket */
#define INA_KEY_BYTES 32
#define INA_RING_MIN (64 << 10)
#define INA_RING_MAX (8 << 20)
#define INA_RING_ALIGN 64
#define INA_ERROR_BYTES 512
#define INA_REASON_BYTES 128

struct sockaddr_ina {
	__kernel_sa_family_t family;
	__u16 rank;
	__u32 job;
};

/* A UDP address. IPv4 is written as ::ffff:a.b.c.d. */
struct ina_addr {
	__be32 ip[4];
	__be16 port;
	__u16 reserved;
};

/* Rank r is bit r % 64 of word r / 64. */
struct ina_ranks {
	__aligned_u64 word[INA_RANKS_MAX / 64];
};

/* Options at level SOL_INA. The first two are set before connect(). */
#define INA_JOB 1 /* struct ina_job */
#define INA_RING 2 /* __u32: bytes of ring */
#define INA_TIMEOUT_MS 3 /* __u32: longest wait for other ranks */
#define INA_INFO 4 /* struct ina_info; read only */
#define INA_FAULT 5 /* struct ina_fault; set it to abort with that reason */
#define INA_ERROR 6 /* char[INA_ERROR_BYTES]: the last error in words */
#define INA_NO_FAST_PATH 7 /* char[INA_REASON_BYTES]: why none, else empty */
#define INA_NO_SWITCH 8 /* char[INA_REASON_BYTES]: why none, else empty */
/* __u32, before connect(): 1 asks for the fast path where inad's is "auto". */
#define INA_WANT_FAST_PATH 9
/* struct ina_addr: a port at which to answer for this process; write only. */
#define INA_RESPONDER 10
#define INA_AWAIT_INAD 11 /* __u32, before connect(): enum ina_await */

/* When a flow waits for inad to give it routes and memory. */
enum ina_await {
	INA_AWAIT_ALWAYS,
	INA_AWAIT_ACROSS_HOSTS, /* not if all its ranks are on one */
	INA_AWAIT_NEVER,
};

struct ina_job {
	__u32 size; /* number of ranks */
	__u32 mtu; /* upper bound, or 0 for the route's */
	__u8 key[INA_KEY_BYTES];
	struct ina_addr root; /* rank 0 */
	__u32 dedicated; /* the last so many ranks only reduce; rank 0's counts */
};

/* Words are little-endian. */
enum ina_word_type {
	INA_WORD_INTEGER, /* signed; sums wrap */
	INA_WORD_FLOAT, /* IEEE 754: float16, float32 or float64, by the width */
	INA_WORD_BFLOAT, /* bfloat16; the width is 2 */
};

enum ina_word_op {
	INA_WORD_SUM,
	INA_WORD_MIN,
	INA_WORD_MAX,
	INA_WORD_OR, /* of integers */
	INA_WORD_MEAN, /* of floats, over the ranks that send */
};

/*
 * Who reduces a message's fragments, and which direction carries payload.
 * Every rank sends and receives all its bytes; those that the kind does not
 * bring to a rank come back as they were sent. With n ranks that send, block r
 * is the r-th n-th of the message, and a multiple of INA_BLOCK_ALIGN bytes.
 */
enum ina_message_kind {
	INA_KIND_ALLREDUCE, /* all get all ranks' words, combined */
	INA_KIND_BROADCAST, /* all get the root's bytes */
	INA_KIND_REDUCE, /* the root gets all ranks' words, combined */
	INA_KIND_ALLGATHER, /* all get block r from rank r */
	INA_KIND_REDUCE_SCATTER, /* rank r gets all ranks' block r, combined */
};

#define INA_BLOCK_ALIGN 32

/*
 * The control message of sendmsg() and recvmsg(), at level SOL_INA. A message
 * sent without one is a sum of 32-bit words with tag 0.
 */
#define INA_MESSAGE 1

/* The data is, or is to stay, in the mapped ring at @offset. */
#define INA_MESSAGE_IN_RING 0x01

/* The default priority starts here, and falls as the job sends. */
#define INA_PRIORITY_FRESH 128
/* The most that an administrator can give as a job's weight. */
#define INA_WEIGHT_MAX 10000

struct ina_message {
	__aligned_u64 tag; /* opaque; must be the same on all ranks */
	__u32 offset; /* with INA_MESSAGE_IN_RING; a multiple of INA_RING_ALIGN */
	__u32 bytes; /* with INA_MESSAGE_IN_RING; a multiple of @width */
	__u8 op; /* enum ina_word_op */
	__u8 width; /* bytes in a word: 2, 4 or 8 */
	__u8 priority; /* a higher one takes a slot from a lower; 0: default */
	__u8 flags;
	__u8 kind; /* enum ina_message_kind */
	__u8 type; /* enum ina_word_type */
	__u16 root; /* of a broadcast or a reduce; otherwise 0 */
};

enum ina_state {
	INA_STATE_NEW,
	INA_STATE_CONNECTING,
	INA_STATE_OPEN,
	INA_STATE_CLOSING,
	INA_STATE_CLOSED,
	INA_STATE_FAILED,
};

/* Why a flow failed, and what struct ina_fault then holds. */
enum ina_cause {
	INA_CAUSE_NONE,
	INA_CAUSE_ABSENT, /* ETIMEDOUT: @ranks never joined in @value ms */
	INA_CAUSE_SILENT, /* ETIMEDOUT: @ranks do not answer, after @value ms */
	INA_CAUSE_LATE, /* ETIMEDOUT: @ranks sent no message for @value ms */
	INA_CAUSE_MTU, /* EMSGSIZE: @ranks pass no IP packets of @value bytes */
	INA_CAUSE_MISMATCH, /* EBADMSG: @rank[i] sent @message[i] */
	INA_CAUSE_CLOSED, /* EPIPE: @ranks closed before this message */
	INA_CAUSE_ABORTED, /* ECONNABORTED: @ranks gave up */
	INA_CAUSE_KEY, /* EACCES: @ranks have the wrong key or job number */
	INA_CAUSE_SIZE, /* EINVAL: @ranks disagree with rank 0's size, @value */
	INA_CAUSE_TAKEN, /* EADDRINUSE: another process is @ranks already */
	INA_CAUSE_STALLED, /* ETIMEDOUT: @ranks answer, data stopped @value ms ago */
	INA_CAUSE_VERSION, /* EPROTO: @ranks speak version @value of the wire */
	INA_CAUSE_CUT_OFF, /* ETIMEDOUT: @ranks heard no other for @value ms */
};

/*
 * If only the path between two ranks is silent, stalled or short of MTU, @ranks
 * are both its ends, and so are @rank[0] and @rank[1]. Otherwise those two are
 * equal.
 */
struct ina_fault {
	__u32 cause; /* enum ina_cause */
	__u32 value;
	struct ina_ranks ranks;
	struct ina_message
		message[2]; /* tag, bytes, op, width, kind, type, root */
	__u16 rank[2];
	__u32 relayed; /* the cause that an aborting rank set with INA_FAULT */
};

/* A flow's counters. New ones are added at the end. */
#define INA_COUNTERS(X)                                                        \
	X(messages, "messages completed")                                      \
	X(bytes, "bytes of completed fragments")                               \
	X(fragments, "fragments completed")                                    \
	X(merged, "completed fragments that switches merged into one packet")  \
	X(sent, "contributions and results sent")                              \
	X(sent_xdp, "contributions and results sent by the fast path")         \
	X(resent, "contributions sent again")                                  \
	X(resent_xdp, "contributions sent again by the fast path")             \
	X(reduced, "fragments completed as their reducer")                     \
	X(queries, "queries sent")                                             \
	X(timeouts, "queries caused by a time-out")                            \
	X(lost, "own contributions and results found lost")                    \
	X(bypassed, "contributions sent beyond the aggregator window")         \
	X(ecn, "results with a congestion mark")                               \
	X(collided, "results with a collision mark")                           \
	X(duplicates, "packets that brought nothing new")                      \
	X(malformed, "packets dropped for their form or checksum")             \
	X(foreign, "packets dropped for their token or key")                   \
	X(wakeups, "times the fast path woke the owner")                       \
	X(endpoint_failures, "times a switch endpoint was given up")           \
	X(share_changes, "times the reducers' shares changed")                 \
	X(unstaged, "float contributions dropped for their group, or for room")

#define INA_COUNTER_FIELD(name, text) __aligned_u64 name;
struct ina_counters {
	INA_COUNTERS(INA_COUNTER_FIELD)
};

#define INA_INFO_FAST_PATH 0x01
#define INA_INFO_MODULE 0x02 /* the owner is ina.ko, not libina's engine */
/* The fast path was dropped, because: */
#define INA_INFO_XDP_LOST 0x04 /* the frames that XDP sends do not arrive */
#define INA_INFO_XDP_UNSEEN 0x08 /* the flow's frames do not reach XDP */

/* Grows at the end; getsockopt() returns as much as both sides know. */
struct ina_info {
	__u32 state; /* enum ina_state */
	__u32 flags; /* INA_INFO_* */
	__u32 job;
	__u16 rank;
	__u16 size;
	__u32 ring_bytes;
	__u32 payload_bytes; /* of a full fragment */
	__u32 window_bound; /* this and the next three count fragments */
	__u32 link_window;
	__u32 aggregator_window;
	__u32 in_flight;
	__u32 rtt_us;
	__u32 rto_us;
	__u32 endpoints; /* how many of @endpoint are set */
	__u32 endpoints_up; /* bit i: @endpoint[i] is in use */
	__u32 fast_path_bytes; /* larger messages are the owner's alone */
	struct ina_addr local;
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	struct ina_ranks awaited; /* the stragglers, while a fragment waits */
	struct ina_counters counters;
};

#endif /* _UAPI_LINUX_INA_H */
