/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. A flow is named by its netlink id; none shows a token or key. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ina

#if !defined(INA_KMOD_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define INA_KMOD_TRACE_H

#include <linux/tracepoint.h>

#include "sock.h"

/* clang-format off */
#undef INA_STATES
#define INA_STATES(X) X(NEW) X(CONNECTING) X(OPEN) X(CLOSING) X(CLOSED) X(FAILED)
#undef INA_TYPES
#define INA_TYPES(X)                                                           \
	X(CONTRIBUTION) X(RESULT) X(QUERY) X(STATUS) X(PROBE) X(PING) X(ABORT) \
	X(HELLO) X(WAIT) X(WELCOME) X(REFUSE) X(WAKE) X(SHARES) X(LAYOUT) X(VERSION) \
	X(TEST)

#define INA_STATE_ENUM(name) TRACE_DEFINE_ENUM(INA_STATE_##name);
#define INA_STATE_NAME(name) { INA_STATE_##name, #name },
#define INA_TYPE_ENUM(name) TRACE_DEFINE_ENUM(INA_PKT_##name);
#define INA_TYPE_NAME(name) { INA_PKT_##name, #name },

INA_STATES(INA_STATE_ENUM)
INA_TYPES(INA_TYPE_ENUM)

TRACE_EVENT(ina_state,
	    TP_PROTO(const struct ina_sock *isk, u32 state),
	    TP_ARGS(isk, state),
	    TP_STRUCT__entry(__field(u32, flow)
			     __field(u32, job)
			     __field(u32, rank)
			     __field(u32, state)),
	    TP_fast_assign(__entry->flow = isk->id;
			   __entry->job = isk->host->hs.id;
			   __entry->rank = isk->host->hs.rank;
			   __entry->state = state;),
	    TP_printk("flow=%u job=%u rank=%u state=%s", __entry->flow,
		      __entry->job, __entry->rank,
		      __print_symbolic(__entry->state,
				       INA_STATES(INA_STATE_NAME) { -1, "?" }))
);

TRACE_EVENT(ina_lock,
	    TP_PROTO(const struct ina_sock *isk, bool taken),
	    TP_ARGS(isk, taken),
	    TP_STRUCT__entry(__field(u32, flow)
			     __field(bool, taken)),
	    TP_fast_assign(__entry->flow = isk->id;
			   __entry->taken = taken;),
	    TP_printk("flow=%u taken=%d", __entry->flow, __entry->taken)
);

TRACE_EVENT(ina_fault,
	    TP_PROTO(const struct ina_sock *isk, int err),
	    TP_ARGS(isk, err),
	    TP_STRUCT__entry(__field(u32, flow)
			     __field(int, err)
			     __array(char, text, INA_ERROR_BYTES)),
	    TP_fast_assign(__entry->flow = isk->id;
			   __entry->err = err;
			   strscpy_pad(__entry->text, isk->error_text,
				       INA_ERROR_BYTES);),
	    TP_printk("flow=%u errno=%d %s", __entry->flow, __entry->err,
		      __entry->text)
);

DECLARE_EVENT_CLASS(ina_message,
		    TP_PROTO(const struct ina_sock *isk, u32 number),
		    TP_ARGS(isk, number),
		    TP_STRUCT__entry(__field(u32, flow)
				     __field(u32, number)
				     __field(u32, bytes)
				     __field(u64, tag)),
		    TP_fast_assign(const struct ina_posted *posted =
					ina_wrap(isk->host->memory->flow.message, number);

				   __entry->flow = isk->id;
				   __entry->number = number;
				   __entry->bytes = INA_DESC_BYTES(posted->desc);
				   __entry->tag = posted->tag;),
		    TP_printk("flow=%u number=%u bytes=%u tag=%#llx", __entry->flow,
			      __entry->number, __entry->bytes, __entry->tag)
);

DEFINE_EVENT(ina_message, ina_message_posted,
	     TP_PROTO(const struct ina_sock *isk, u32 number),
	     TP_ARGS(isk, number));

DEFINE_EVENT(ina_message, ina_message_completed,
	     TP_PROTO(const struct ina_sock *isk, u32 number),
	     TP_ARGS(isk, number));

DECLARE_EVENT_CLASS(ina_packet,
		    TP_PROTO(const struct ina_sock *isk, const struct ina_hdr *hdr,
			     u32 size, const struct ina_addr *peer),
		    TP_ARGS(isk, hdr, size, peer),
		    TP_STRUCT__entry(__field(u32, flow)
				     __field(u32, seq)
				     __field(u32, size)
				     __field(u16, port)
				     __field(u8, type)
				     __field(u8, flags)
				     __array(u8, ip, 16)),
		    TP_fast_assign(__entry->flow = isk->id;
				   __entry->seq = hdr->seq;
				   __entry->size = size;
				   __entry->port = ntohs(peer->port);
				   __entry->type = hdr->type;
				   __entry->flags = hdr->flags;
				   memcpy(__entry->ip, peer->ip, 16);),
		    TP_printk("flow=%u type=%s flags=%#x seq=%u size=%u peer=[%pI6c]:%u",
			      __entry->flow,
			      __print_symbolic(__entry->type,
					       INA_TYPES(INA_TYPE_NAME) { -1, "?" }),
			      __entry->flags, __entry->seq, __entry->size,
			      __entry->ip, __entry->port)
);

DEFINE_EVENT(ina_packet, ina_packet_in,
	     TP_PROTO(const struct ina_sock *isk, const struct ina_hdr *hdr,
		      u32 size, const struct ina_addr *peer),
	     TP_ARGS(isk, hdr, size, peer));

DEFINE_EVENT(ina_packet, ina_packet_out,
	     TP_PROTO(const struct ina_sock *isk, const struct ina_hdr *hdr,
		      u32 size, const struct ina_addr *peer),
	     TP_ARGS(isk, hdr, size, peer));

#endif /* INA_KMOD_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
