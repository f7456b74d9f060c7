// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>

#include "sock.h"

DEFINE_MUTEX(ina_mutex);
DEFINE_XARRAY_ALLOC1(ina_flows);
struct workqueue_struct *ina_workqueue;

int ina_call_error(struct ina_sock *isk, int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	spin_lock_bh(&isk->lock);
	if (isk->state != INA_STATE_FAILED)
		vsnprintf(isk->error_text, sizeof(isk->error_text), format,
			  args);
	spin_unlock_bh(&isk->lock);
	va_end(args);
	return err;
}

int ina_sock_errno(struct ina_sock *isk)
{
	lockdep_assert_held(&isk->lock);
	WRITE_ONCE(isk->sk.sk_err, 0);
	return -isk->broken ?: ina_fault_errno(ina_host_fault(isk->host));
}

int ina_sock_wait(struct ina_sock *isk, long timeo, ina_attempt *attempt,
		  void *arg)
{
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	struct sock *sk = &isk->sk;
	int err;

	add_wait_queue(sk_sleep(sk), &wait);
	/* Pairs with the barrier in skwq_has_sleeper(). */
	smp_mb();
	while ((err = attempt(isk, arg)) == -EAGAIN && timeo) {
		if (signal_pending(current)) {
			err = sock_intr_errno(timeo);
			break;
		}
		release_sock(sk);
		timeo = wait_woken(&wait, TASK_INTERRUPTIBLE, timeo);
		lock_sock(sk);
	}
	remove_wait_queue(sk_sleep(sk), &wait);
	return err;
}
