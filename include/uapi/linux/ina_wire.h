/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * ina's packets: a header and a payload in one UDP datagram. Numbers are
 * little-endian, except inside struct ina_addr. A payload of zeros may be left
 * out of a contribution or result. See docs/design/protocol.md.
 */
#ifndef _UAPI_LINUX_INA_WIRE_H
#define _UAPI_LINUX_INA_WIRE_H

#include <linux/ina.h>

/* A payload is a whole number of granules. */
#define INA_GRANULE 32
#define INA_PAYLOAD_MIN 448
#define INA_PAYLOAD_MAX 8896 /* at MTU 9000 */

#define INA_WIRE_VERSION 2

/*
 * The high half of a type is the version. So that versions can tell each other
 * apart, all give a hello the low half 7, the same header, and at least its
 * present length, with the nonce and the version in their places (version 1 has
 * zeros for that). All answer another version's hello with INA_PKT_VERSION.
 */
enum ina_packet_type {
	INA_PKT_VERSION =
		0x0f, /* has no check; @desc is the sender's version */
	INA_PKT_CONTRIBUTION = INA_WIRE_VERSION << 4,
	INA_PKT_RESULT,
	INA_PKT_QUERY,
	INA_PKT_STATUS,
	INA_PKT_PROBE,
	INA_PKT_PING,
	INA_PKT_ABORT,
	INA_PKT_HELLO,
	INA_PKT_WAIT,
	INA_PKT_WELCOME,
	INA_PKT_REFUSE,
	INA_PKT_WAKE, /* from the fast path to its owner; never on a link */
	INA_PKT_SHARES,
	INA_PKT_LAYOUT, /* to a switch; header-only, a switch's request for it */
	INA_PKT_TEST, /* of a fast path; @seq is a serial, @desc the step */
};

enum ina_test_step {
	INA_TEST_REQUEST = 1,
	INA_TEST_ECHO,
	INA_TEST_REFLECTION,
	INA_TEST_CONFIRMATION,
};

#define INA_F_VIA 0x01 /* has been through a switch endpoint */
#define INA_F_ECN 0x02 /* it, or a part of it, met congestion */
#define INA_F_COLLIDED 0x04 /* another fragment wanted its slot */
#define INA_F_DUPLICATE 0x04 /* status, unasked: a contribution came twice */
#define INA_F_MISSING 0x08 /* status, unasked: later ones came, but not this one */
#define INA_F_SPARSE 0x08 /* probe's answer: integers of zeros may be header-only */
#define INA_F_NO_PAYLOAD 0x08 /* query: a rank answers with a status alone */
#define INA_F_BYPASS 0x08 /* contribution: takes no slot; if resent, empties its own */
#define INA_F_CONNECTING 0x08 /* ping, while connecting: wants a full-size answer too */
#define INA_F_POLL 0x08 /* wait: wants a hello at once */
#define INA_F_ENDPOINT_DOWN 0x08 /* result: the reducer is not using its endpoint */
#define INA_F_REPEAT 0x10 /* contribution: resent; others: an answer */
#define INA_F_MADE 0x10 /* status: the result has been sent, and can be had again */
#define INA_F_MERGED 0x20 /* result: the reducer got one merged packet */
#define INA_F_DOWN 0x20 /* floats' contribution, query: has left the top switch */
#define INA_F_PASSED 0x20 /* status: the switch passed these ranks on */
#define INA_F_PARTED 0x20 /* ping: the sender knows that the other has left */
#define INA_F_REROUTED 0x40 /* result: the ranks left out send direct */
#define INA_F_NO_WAY 0x40 /* status: the endpoint reaches only these ranks */
#define INA_F_ANSWERED 0x80 /* result: a switch made it */
#define INA_F_ORDERED 0x80 /* query, status: about floats */
#define INA_F_SPREAD 0x80 /* shares: of the endpoints; header-only, an echo */
#define INA_F_CLOSING 0x80 /* ping: the sender has sent its last message */

/*
 * The message descriptor: length, operation, words and kind, in one number:
 *
 *	bits 0-22	half its bytes
 *	bits 23-25	enum ina_word_op
 *	bits 26-27	words of 2, 4 or 8 bytes; 3 is bfloat16
 *	bit 28		the words are floats
 *	bits 29-31	enum ina_message_kind, or a pipelined kind
 */
#define INA_DESC(bytes, op, width) ((bytes) >> 1 | (op) << 23 | ((width) >> 2) << 26)
#define INA_DESC_FLOAT (1U << 28)
#define INA_DESC_BFLOAT (7U << 26)
#define INA_DESC_KIND_SHIFT 29
#define INA_DESC_BYTES(desc) (((desc) & 0x7fffff) << 1)
#define INA_DESC_OP(desc) ((desc) >> 23 & 7)
#define INA_DESC_WIDTH(desc) (0x2842 >> 4 * ((desc) >> 26 & 3) & 15)
#define INA_DESC_TYPE(desc) (((desc) >> 28 & 1) + (((desc) >> 26 & 7) == 7))
#define INA_DESC_KIND(desc) ((desc) >> INA_DESC_KIND_SHIFT & 7)

/* On the wire only: the ranks other than the root take turns as reducer. */
#define INA_KIND_PIPELINED_BROADCAST 5
#define INA_KIND_PIPELINED_REDUCE 6

struct ina_hdr {
	__u8 type;
	__u8 flags;
	__u8 reducer; /* probe: the sender's number for the endpoint */
	union {
		__u8 priority; /* contribution */
		__u8 root; /* contribution of a pipelined kind, which takes no slot */
		__u8 rank; /* status, answer to a probe: who asked; else the sender */
	};
	/*
	 * Ping, abort: first result not held. Handshake: the job. Shares: they
	 * hold for the messages, or with INA_F_SPREAD the blocks, that begin
	 * here or later.
	 */
	__u32 seq;
	__u64 token; /* handshake: the joining rank's nonce */
	__u32 check;
	/*
	 * Query, status: the asker's stamp. Welcome: the part. Refuse: the cause.
	 * Shares: struct ina_blocks. Layout: its ranks.
	 */
	__u32 desc;
	/*
	 * Ping: first fragment not posted. Wait: the cookie. Shares: a serial.
	 * Echo, header-only probe: rank 0's clock.
	 */
	__u64 tag;
	/*
	 * Contribution: whose words it sums. Result: whom a switch copies it
	 * to; in an answer, the query's stamp; else with INA_F_ANSWERED, the
	 * @seq of the switch's last two results. Status: who is not awaited.
	 * Probe: whom the switch can reach. Wait: who has joined. Ping: the tag
	 * of the message at @seq, whose desc and root are @desc and @reducer,
	 * and in bytes 8 to 11 the sender's report in a connectivity check.
	 */
	struct ina_ranks ranks;
};

/*
 * A handshake's payloads begin with a proof of the job's key, and a wait's or a
 * refusal's is no more. A refusal of the key has none.
 */
#define INA_PROOF_BYTES 32

/* Until it has a cookie, it and its header hold only nonce, proof and version. */
struct ina_hello {
	__u8 proof[INA_PROOF_BYTES];
	__u64 cookie; /* from rank 0's wait */
	__u16 size;
	__u16 payload; /* the most that this rank can take */
	__u16 parts; /* bit i: it holds part i + 1 of the welcome */
	__u8 version[4]; /* in each, so that damage does not look like another */
	__u8 reserved[14];
};

#define INA_COLUMNS_MAX 256
#define INA_WINDOW_MAX 1024

/* How an allreduce is cut into blocks, which take the columns in turn. */
struct ina_blocks {
	__u8 fragments; /* in a block, at most */
	__u8 spread; /* a short message has smaller blocks, one for each rank */
	__u8 direct; /* most fragments go by no working switch endpoint */
};

/* A job's agreed parameters: part 0 of a welcome. */
struct ina_params {
	__u64 token;
	__u32 first_seq;
	__u16 payload;
	__u16 window; /* W, a power of two */
	__u16 size;
	__u16 columns;
	__u16 dedicated; /* the last so many ranks only reduce */
	struct ina_blocks blocks;
	__u8 reserved[7];
	__u8 reducer[INA_COLUMNS_MAX];
};

/* Each later part holds the addresses of this many ranks. */
#define INA_PEERS_PER_PART 16

struct ina_welcome {
	__u8 proof[INA_PROOF_BYTES];
	union {
		struct ina_params params; /* with the token masked */
		struct ina_addr peers[INA_PEERS_PER_PART];
	};
};

#define INA_GROUP_LEVELS 8

/* The groups that a rank is in, the outermost first. 0 ends the list. */
struct ina_labels {
	__u32 of[INA_GROUP_LEVELS];
};

/* A host's switch endpoints. Rank 0's list is the job's. */
struct ina_endpoint_list {
	__u8 spreads; /* else the host has fixed routes, and the rest is 0 */
	__u8 count;
	__u16 common; /* bit i: all ranks that list any have endpoint i */
	__u32 id[INA_ENDPOINTS_MAX]; /* a hash of its address and port */
	__u32 capacity[INA_ENDPOINTS_MAX]; /* in thousandths of a host's link */
};

/*
 * The payload of shares with INA_F_SPREAD. From rank 0 it holds from fragment
 * @seq on, and @ranks are those whose list differs. The others send their list.
 */
struct ina_spread_params {
	struct ina_endpoint_list list;
	__u32 carried[INA_ENDPOINTS_MAX]; /* when it was overloaded; else 0 */
	__u8 reserved[60];
};

/* What a flow shows of its endpoints, in the order of struct ina_info. */
struct ina_spread_info {
	struct ina_ranks differing; /* their endpoints are not rank 0's */
	struct {
		__u32 share; /* of the fragments, in thousandths */
		/* In thousandths of a host's link: */
		__u32 expected; /* what the config has it carry for this job */
		__u32 carried; /* when it was overloaded; else 0 */
		__u32 reserved;
	} endpoint[INA_ENDPOINTS_MAX];
};

/* The start of a full-size ping's payload: what its sender's config says. */
struct ina_greeting {
	struct ina_labels labels;
	__u8 reducer[INA_COLUMNS_MAX]; /* rank 0's is the job's first table */
	__u8 direct; /* rank 0's is that of the job's first blocks */
	__u8 reserved[3];
	struct ina_endpoint_list endpoints;
};

/* The order in which a job's floats are added; include/core/layout.h explains. */
struct ina_layout {
	__u8 position[INA_RANKS_MAX]; /* of each rank */
	__u8 shared[INA_RANKS_MAX / 2]; /* four bits for each position */
};

#endif /* _UAPI_LINUX_INA_WIRE_H */
