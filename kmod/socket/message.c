// SPDX-License-Identifier: GPL-2.0
/* send() and recv(). A message holds its place in the ring until received. */
#include <linux/uio.h>

#include "flow/lock.h"
#include "flow/output.h"
#include "flow/owner.h"
#include "flow/state.h"
#include "message.h"
#include "sock.h"
#include "trace.h"

#define INA_SEND_FLAGS                                                     \
	(MSG_DONTWAIT | MSG_NOSIGNAL | MSG_EOR | MSG_MORE | MSG_BATCH | \
	 MSG_CMSG_COMPAT)

struct ina_call {
	struct msghdr *msg;
	struct ina_message message;
};

static u32 ina_message_span(u32 bytes)
{
	return ALIGN(bytes, INA_RING_ALIGN);
}

static bool ina_message_in_ring(const struct ina_message *message)
{
	return message->flags & INA_MESSAGE_IN_RING;
}

static u32 ina_posted_end(const struct ina_posted *posted)
{
	return posted->offset + ina_message_span(INA_DESC_BYTES(posted->desc));
}

/* Whether none of the @held messages from number @first on is in the way. */
static bool ina_ring_is_free(const struct ina_sock *isk, u32 first, u32 held,
			     u32 offset, u32 span)
{
	const struct ina_flow *flow = &isk->host->memory->flow;

	if ((u64)offset + span > isk->tune.ring_bytes)
		return false;
	for (u32 i = 0; i < held; i++) {
		const struct ina_posted *posted =
			ina_wrap(flow->message, first + i);

		if (max(offset, posted->offset) <
		    min(offset + span, ina_posted_end(posted)))
			return false;
	}
	return true;
}

/* Returns the offset for a message: after the newest, or else at the start. */
static int ina_ring_find(const struct ina_sock *isk, u32 bytes)
{
	const struct ina_flow *flow = &isk->host->memory->flow;
	u32 first = READ_ONCE(flow->messages_taken);
	u32 held = READ_ONCE(flow->messages_posted) - first;
	u32 span = ina_message_span(bytes), after;

	if (!held)
		return 0;
	if (held >= INA_MESSAGES_MAX)
		return -EAGAIN;
	after = ina_posted_end(ina_wrap(flow->message, first + held - 1));
	ina_read_once(after);
	if (ina_ring_is_free(isk, first, held, after, span))
		return after;
	return ina_ring_is_free(isk, first, held, 0, span) ? 0 : -EAGAIN;
}

__poll_t ina_message_poll(struct ina_sock *isk)
{
	const struct ina_flow *flow = &isk->host->memory->flow;
	__poll_t mask = 0;

	if (flow->messages_taken != flow->messages_done)
		mask |= EPOLLIN | EPOLLRDNORM;
	if (isk->closing || ina_ring_find(isk, max(isk->wanted, 1U)) >= 0)
		mask |= EPOLLOUT | EPOLLWRNORM;
	return mask;
}

static int ina_send_allowed(struct ina_sock *isk)
{
	u32 state = ina_owner_state(isk);

	if (state == INA_STATE_FAILED)
		return ina_sock_errno(isk);
	if (isk->closing)
		return -EPIPE;
	return state == INA_STATE_OPEN ? 0 : -EAGAIN;
}

static int ina_send_refuse(struct ina_sock *isk, int err, const char *problem,
			   const struct ina_message *message)
{
	return ina_call_error(isk, err, "%s (%u bytes at %u, in a ring of %u)",
			      problem, message->bytes, message->offset,
			      isk->tune.ring_bytes);
}

static int ina_send_place(struct ina_sock *isk, struct ina_message *message)
{
	const char *problem = NULL;
	int ret, err;

	spin_lock_bh(&isk->lock);
	ret = ina_send_allowed(isk);
	if (!ret)
		problem = ina_message_error_in_flow(&isk->host->memory->flow,
						    message, &err);
	if (!ret && !problem && !ina_message_in_ring(message)) {
		ret = ina_ring_find(isk, message->bytes);
		message->offset = max(ret, 0);
		isk->wanted = ret < 0 ? message->bytes : 0;
	}
	spin_unlock_bh(&isk->lock);
	return problem ? ina_send_refuse(isk, err, problem, message) :
			 min(ret, 0);
}

static int ina_send_post(struct ina_sock *isk,
			 const struct ina_message *message)
{
	u32 number;
	int err;

	ina_owner_lock(isk);
	number = isk->host->memory->flow.messages_posted;
	err = ina_send_allowed(isk) ?:
		      ina_host_post(isk->host, message, NULL, ktime_get_ns());
	if (!err) {
		ina_owner_cap_priority(isk, 1);
		__assign_bit(number % INA_MESSAGES_MAX, isk->in_ring,
			     ina_message_in_ring(message));
		trace_ina_message_posted(isk, number);
	}
	ina_owner_run_unlock(isk);
	return err;
}

static int ina_send_attempt(struct ina_sock *isk, void *arg)
{
	struct ina_call *call = arg;
	struct ina_message *message = &call->message;
	u32 bytes = message->bytes;
	u32 copied = ina_message_in_ring(message) ? 0 : bytes;
	int err = ina_send_place(isk, message);
	u8 *data;

	if (err)
		return err;
	data = (u8 *)isk->host->memory + INA_RING_AT + message->offset;
	if (!copy_from_iter_full(data, copied, &call->msg->msg_iter))
		return ina_call_error(isk, -EFAULT, "cannot read the buffer");
	memset(data + bytes, 0, ina_message_span(bytes) - bytes);
	err = ina_send_post(isk, message);
	if (err)
		iov_iter_revert(&call->msg->msg_iter, copied);
	return err;
}

static int ina_send_read_control(struct ina_sock *isk, struct msghdr *msg,
				 struct ina_message *message)
{
	struct cmsghdr *cmsg;

	for_each_cmsghdr(cmsg, msg)
	{
		if (!CMSG_OK(msg, cmsg) || cmsg->cmsg_level != SOL_INA ||
		    cmsg->cmsg_type != INA_MESSAGE ||
		    cmsg->cmsg_len != CMSG_LEN(sizeof(*message)))
			return ina_call_error(
				isk, -EINVAL,
				"the control message is not INA_MESSAGE with a struct ina_message");
		memcpy(message, CMSG_DATA(cmsg), sizeof(*message));
	}
	return 0;
}

static int ina_send_describe(struct ina_sock *isk, struct msghdr *msg,
			     size_t len, struct ina_message *message)
{
	const char *problem;
	int err;

	if (msg->msg_flags & ~INA_SEND_FLAGS)
		return ina_call_error(isk, -EOPNOTSUPP,
				      "cannot send with flags %#x",
				      msg->msg_flags & ~INA_SEND_FLAGS);
	if (!isk->connected)
		return ina_call_error(isk, -ENOTCONN, "call connect() first");
	err = ina_send_read_control(isk, msg, message);
	if (err)
		return err;
	if (!ina_message_in_ring(message)) {
		message->offset = 0;
		message->bytes = min_t(size_t, len, U32_MAX);
	} else if (len) {
		return ina_call_error(isk, -EINVAL,
				      "a message in the ring takes no buffer");
	}
	problem = ina_message_error(message, isk->tune.ring_bytes, &err);
	return problem ? ina_send_refuse(isk, err, problem, message) : 0;
}

int ina_sendmsg(struct socket *sock, struct msghdr *msg, size_t len)
{
	long timeo = sock_sndtimeo(sock->sk, msg->msg_flags & MSG_DONTWAIT);
	struct ina_call call = { msg, { .op = INA_WORD_SUM, .width = 4 } };
	struct ina_sock *isk = ina_sk(sock->sk);
	int err;

	lock_sock(sock->sk);
	err = ina_send_describe(isk, msg, len, &call.message) ?:
		      ina_sock_wait(isk, timeo, ina_send_attempt, &call);
	/* For SIGIO. Only recv() makes room, and that waits for this lock. */
	if (err == -EAGAIN)
		sk_set_bit(SOCKWQ_ASYNC_NOSPACE, sock->sk);
	release_sock(sock->sk);
	if (err == -EPIPE)
		return ina_call_error(isk, err,
				      "the socket has been shut down");
	return err ?: len;
}

/*
 * Describes the oldest message, if it is complete. One that lies outside the
 * ring fails the flow.
 */
static bool ina_recv_result(struct ina_sock *isk, struct ina_message *message)
{
	if (isk->broken || !isk->host->memory ||
	    !ina_sender_result(&isk->host->memory->flow, message))
		return false;
	barrier_data(message);
	if ((u64)message->offset + message->bytes <= isk->tune.ring_bytes)
		return true;
	ina_owner_corrupt(isk);
	return false;
}

/* Returns 1 with the oldest message, or 0 if there will be no more. */
static int ina_recv_attempt(struct ina_sock *isk, void *arg)
{
	struct ina_message *message = arg;
	int ret = -EAGAIN;

	/*
	 * Take XDP's lock too: XDP marks a message complete before it stores the
	 * last bytes.
	 */
	ina_owner_lock(isk);
	if (ina_recv_result(isk, message)) {
		const struct ina_memory *memory = isk->host->memory;

		if (test_bit(memory->flow.messages_taken % INA_MESSAGES_MAX,
			     isk->in_ring))
			message->flags = INA_MESSAGE_IN_RING;
		ret = 1;
	} else if (ina_owner_state(isk) == INA_STATE_FAILED) {
		ret = ina_sock_errno(isk);
	} else if (ina_owner_state(isk) > INA_STATE_OPEN) {
		ret = 0;
	}
	ina_owner_unlock(isk);
	return ret;
}

static void ina_recv_take(struct ina_sock *isk)
{
	ina_owner_lock(isk);
	ina_host_release_result(isk->host);
	/* The fast path may have completed it, and its wake-up be on the way. */
	ina_owner_run_unlock(isk);
	isk->sk.sk_write_space(&isk->sk);
}

static int ina_recv_deliver(struct ina_sock *isk, struct msghdr *msg,
			    size_t len, int flags, struct ina_message *message)
{
	u8 *data = (u8 *)isk->host->memory + INA_RING_AT + message->offset;
	size_t copied = 0;

	if (!ina_message_in_ring(message)) {
		copied = min_t(size_t, len, message->bytes);
		if (copy_to_iter(data, copied, &msg->msg_iter) != copied)
			return ina_call_error(isk, -EFAULT,
					      "cannot write to the buffer");
		if (copied < message->bytes)
			msg->msg_flags |= MSG_TRUNC;
		message->offset = 0;
	}
	if (msg->msg_controllen &&
	    put_cmsg(msg, SOL_INA, INA_MESSAGE, sizeof(*message), message))
		return ina_call_error(isk, -EFAULT,
				      "cannot write the control message");
	if (!(flags & MSG_PEEK))
		ina_recv_take(isk);
	msg->msg_flags |= MSG_EOR;
	return flags & MSG_TRUNC ? message->bytes : copied;
}

int ina_recvmsg(struct socket *sock, struct msghdr *msg, size_t len, int flags)
{
	long timeo = sock_rcvtimeo(sock->sk, flags & MSG_DONTWAIT);
	struct ina_sock *isk = ina_sk(sock->sk);
	struct ina_message message;
	int ret;

	if (flags & (MSG_OOB | MSG_ERRQUEUE))
		return ina_call_error(isk, -EOPNOTSUPP,
				      "cannot receive with flags %#x",
				      flags & (MSG_OOB | MSG_ERRQUEUE));
	lock_sock(sock->sk);
	if (isk->connected)
		ret = ina_sock_wait(isk, timeo, ina_recv_attempt, &message);
	else
		ret = ina_call_error(isk, -ENOTCONN, "call connect() first");
	if (ret > 0)
		ret = ina_recv_deliver(isk, msg, len, flags, &message);
	release_sock(sock->sk);
	return ret;
}
