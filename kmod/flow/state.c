// SPDX-License-Identifier: GPL-2.0
#include "sock.h"
#include "state.h"
#include "trace.h"
#include "udp/address.h"

bool ina_owner_running(const struct ina_sock *isk)
{
	return isk->connected && !isk->ended && !isk->broken;
}

bool ina_owner_waiting(const struct ina_sock *isk)
{
	return ina_owner_running(isk) && isk->offer_until && !isk->host->memory;
}

bool ina_owner_beside_xdp(const struct ina_sock *isk)
{
	return isk->holds_flow_lock && isk->host->memory &&
	       ina_fast_in_use(&isk->host->memory->flow);
}

u32 ina_owner_state(const struct ina_sock *isk)
{
	if (!isk->connected)
		return INA_STATE_NEW;
	if (isk->broken)
		return INA_STATE_FAILED;
	if (isk->ended)
		return isk->state;
	/* XDP's memory can hold anything: never go back, or beyond the last state. */
	return clamp_t(u32, ina_host_state(isk->host), isk->state,
		       INA_STATE_FAILED);
}

void ina_owner_info(struct ina_sock *isk, struct ina_info *info)
{
	memset(info, 0, sizeof(*info));
	if (!isk->connected)
		return;
	ina_host_info(isk->host, info);
	info->state = ina_owner_state(isk);
	info->flags |= INA_INFO_MODULE;
	info->local = isk->local;
}

static void ina_owner_report_fault(struct ina_sock *isk)
{
	int err = isk->broken ?: -ina_fault_errno(ina_host_fault(isk->host));

	if (!isk->broken)
		ina_host_explain(isk->host, ina_addr_print, isk->error_text);
	trace_ina_fault(isk, err);
	WRITE_ONCE(isk->sk.sk_err, err);
	sk_error_report(&isk->sk);
}

static void ina_owner_report_messages(struct ina_sock *isk)
{
	u32 done = READ_ONCE(isk->host->memory->flow.messages_done);

	if (done == isk->messages_done)
		return;
	for (u32 i = 0;
	     i < min_t(u32, done - isk->messages_done, INA_MESSAGES_MAX); i++)
		trace_ina_message_completed(isk, isk->messages_done + i);
	isk->messages_done = done;
	isk->sk.sk_data_ready(&isk->sk);
}

void ina_owner_report(struct ina_sock *isk)
{
	u32 state = ina_owner_state(isk);
	struct sock *sk = &isk->sk;

	lockdep_assert_held(&isk->lock);
	if (isk->host->memory && !isk->broken)
		ina_owner_report_messages(isk);
	if (state == isk->state)
		return;
	isk->state = state;
	isk->opened |= state == INA_STATE_OPEN;
	trace_ina_state(isk, state);
	if (state == INA_STATE_FAILED)
		ina_owner_report_fault(isk);
	sk->sk_state_change(sk);
	sk_wake_async(sk, SOCK_WAKE_IO, POLL_OUT);
}

void ina_owner_break(struct ina_sock *isk, int err, const char *why)
{
	if (isk->state != INA_STATE_FAILED)
		strscpy(isk->error_text, why, sizeof(isk->error_text));
	isk->broken = err;
	ina_owner_report(isk);
	if (!isk->ended)
		queue_work(ina_workqueue, &isk->drain_work);
}

void ina_owner_corrupt(struct ina_sock *isk)
{
	ina_owner_break(
		isk, EIO,
		"the flow's state was overwritten in the fast path's memory; turn fast_path off in inad.conf");
}
