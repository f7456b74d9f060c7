// SPDX-License-Identifier: GPL-2.0
/* Socket options at level SOL_INA. */
#include "flow/lock.h"
#include "flow/output.h"
#include "flow/state.h"
#include "jobs.h"
#include "option.h"
#include "responder.h"
#include "settings.h"
#include "sock.h"

union ina_option {
	u32 number;
	struct ina_job job;
	struct ina_info info;
	struct ina_fault fault;
	char text[INA_ERROR_BYTES];
};

static int ina_option_set_job(struct ina_sock *isk, sockptr_t value,
			      unsigned int len)
{
	struct ina_job job;
	const char *problem;

	if (len != sizeof(job))
		return ina_call_error(isk, -EINVAL,
				      "INA_JOB takes a struct ina_job");
	if (copy_from_sockptr(&job, value, sizeof(job)))
		return -EFAULT;
	problem = ina_job_validate(&job);
	if (problem)
		return ina_call_error(isk, -EINVAL, "%s", problem);
	isk->job = job;
	isk->has_job = true;
	return 0;
}

static int ina_option_read_u32(struct ina_sock *isk, const char *name,
			       u32 *number, sockptr_t value, unsigned int len)
{
	if (len < sizeof(*number))
		return ina_call_error(isk, -EINVAL, "%s takes a __u32", name);
	return copy_from_sockptr(number, value, sizeof(*number)) ? -EFAULT : 0;
}

static int ina_option_set_tunable(struct ina_sock *isk, const char *name,
				  unsigned int index, sockptr_t value,
				  unsigned int len)
{
	u32 number;
	int err = ina_option_read_u32(isk, name, &number, value, len);

	if (err)
		return err;
	if (!ina_tunable_allows(index, number))
		return ina_call_error(isk, -EINVAL, "%s is %u to %u, not %u",
				      name, ina_tunable[index].least,
				      ina_tunable[index].most, number);
	if (index == INA_TUNABLE_ring_bytes)
		number = PAGE_ALIGN(number);
	*ina_tunable_in(&isk->tune, index) = number;
	return 0;
}

static int ina_option_set_choice(struct ina_sock *isk, const char *name,
				 u32 *choice, u32 most, sockptr_t value,
				 unsigned int len)
{
	u32 number;
	int err = ina_option_read_u32(isk, name, &number, value, len);

	if (err)
		return err;
	if (number > most)
		return ina_call_error(isk, -EINVAL, "%s is 0 to %u, not %u",
				      name, most, number);
	*choice = number;
	return 0;
}

static int ina_option_set_fault(struct ina_sock *isk, sockptr_t value,
				unsigned int len)
{
	struct ina_fault fault;

	if (len != sizeof(fault))
		return ina_call_error(isk, -EINVAL,
				      "INA_FAULT takes a struct ina_fault");
	if (copy_from_sockptr(&fault, value, sizeof(fault)))
		return -EFAULT;
	if (!fault.cause || fault.relayed)
		return ina_call_error(isk, -EINVAL,
				      "a fault has a cause, and relayed is 0");
	ina_owner_lock(isk);
	if (!isk->opened) {
		ina_owner_unlock(isk);
		return ina_call_error(isk, -ENOTCONN, "call connect() first");
	}
	if (ina_owner_running(isk))
		ina_host_relay(isk->host, &fault, ktime_get_ns());
	ina_owner_run_unlock(isk);
	isk->sk.sk_state_change(&isk->sk);
	return 0;
}

static int ina_option_set_timeout(struct ina_sock *isk, sockptr_t value,
				  unsigned int len)
{
	int err = ina_option_set_tunable(isk, "INA_TIMEOUT_MS",
					 INA_TUNABLE_timeout_ms, value, len);

	if (err || !isk->connected)
		return err;
	ina_owner_lock(isk);
	if (ina_owner_running(isk))
		ina_host_set_timeout(isk->host, isk->tune.timeout_ms);
	ina_owner_run_unlock(isk);
	return 0;
}

static int ina_option_set(struct ina_sock *isk, int name, sockptr_t value,
			  unsigned int len)
{
	if (name == INA_FAULT)
		return ina_option_set_fault(isk, value, len);
	if (name == INA_RESPONDER)
		return ina_responder_set(&isk->sk, value, len);
	if (name == INA_TIMEOUT_MS)
		return ina_option_set_timeout(isk, value, len);
	if (name != INA_JOB && name != INA_RING && name != INA_WANT_FAST_PATH &&
	    name != INA_AWAIT_INAD)
		return ina_call_error(isk, -ENOPROTOOPT,
				      "option %d cannot be set", name);
	if (isk->connected)
		return ina_call_error(isk, -EISCONN,
				      "set options before connect()");
	if (name == INA_JOB)
		return ina_option_set_job(isk, value, len);
	if (name == INA_WANT_FAST_PATH)
		return ina_option_set_choice(isk, "INA_WANT_FAST_PATH",
					     &isk->wants_fast_path, 1, value,
					     len);
	if (name == INA_AWAIT_INAD)
		return ina_option_set_choice(isk, "INA_AWAIT_INAD",
					     &isk->await_inad, INA_AWAIT_NEVER,
					     value, len);
	return ina_option_set_tunable(isk, "INA_RING", INA_TUNABLE_ring_bytes,
				      value, len);
}

int ina_setsockopt(struct socket *sock, int level, int name, sockptr_t value,
		   unsigned int len)
{
	struct ina_sock *isk = ina_sk(sock->sk);
	int err;

	if (level != SOL_INA)
		return ina_call_error(isk, -ENOPROTOOPT,
				      "level %d is not SOL_INA", level);
	lock_sock(sock->sk);
	err = ina_option_set(isk, name, value, len);
	release_sock(sock->sk);
	return err;
}

static int ina_option_text(union ina_option *option, const char *text)
{
	return strscpy(option->text, text, sizeof(option->text)) + 1;
}

/* Returns the option's size. */
static int ina_option_get(struct ina_sock *isk, int name,
			  union ina_option *option)
{
	switch (name) {
	case INA_JOB:
		/* The key of an administrator's job is not the user's to see. */
		option->job = isk->job;
		memset(option->job.key, 0, sizeof(option->job.key));
		return sizeof(option->job);
	case INA_RING:
		option->number = isk->tune.ring_bytes;
		return sizeof(option->number);
	case INA_TIMEOUT_MS:
		option->number = isk->connected ? isk->host->tune.timeout_ms :
						  isk->tune.timeout_ms;
		return sizeof(option->number);
	case INA_WANT_FAST_PATH:
		option->number = isk->wants_fast_path;
		return sizeof(option->number);
	case INA_AWAIT_INAD:
		option->number = isk->await_inad;
		return sizeof(option->number);
	case INA_INFO:
		ina_owner_info(isk, &option->info);
		return sizeof(option->info);
	case INA_FAULT:
		if (ina_owner_state(isk) == INA_STATE_FAILED)
			option->fault = *ina_host_fault(isk->host);
		return sizeof(option->fault);
	case INA_ERROR:
		return ina_option_text(option, isk->error_text);
	case INA_NO_FAST_PATH:
		return ina_option_text(option, isk->no_fast_path);
	case INA_NO_SWITCH:
		return ina_option_text(option, isk->no_switch);
	default:
		return -ENOPROTOOPT;
	}
}

int ina_getsockopt(struct socket *sock, int level, int name, char __user *value,
		   int __user *lenp)
{
	struct ina_sock *isk = ina_sk(sock->sk);
	union ina_option option;
	int len, size;

	if (level != SOL_INA)
		return ina_call_error(isk, -ENOPROTOOPT,
				      "level %d is not SOL_INA", level);
	if (get_user(len, lenp))
		return -EFAULT;
	if (len < 0)
		return ina_call_error(isk, -EINVAL, "the length is negative");

	memset(&option, 0, sizeof(option));
	lock_sock(sock->sk);
	spin_lock_bh(&isk->lock);
	size = ina_option_get(isk, name, &option);
	spin_unlock_bh(&isk->lock);
	release_sock(sock->sk);
	if (size < 0)
		return ina_call_error(isk, size, "there is no option %d", name);

	len = min3(len, size, (int)sizeof(option));
	if (len && name >= INA_ERROR && name <= INA_NO_SWITCH)
		option.text[len - 1] = '\0';
	if (put_user(len, lenp) || copy_to_user(value, &option, len))
		return -EFAULT;
	return 0;
}
