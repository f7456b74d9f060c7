// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <linux/mempolicy.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "affinity.h"
#include "text.h"

/* The memory policy calls read one bit fewer of a node mask than they are told. */
#define MASK_BITS (INA_NUMA_NODES_MAX + 1UL)

static bool parse_cpus(const char *list, cpu_set_t *cpus)
{
	char item[32], *end;

	while (ina_next_item(&list, item, sizeof(item))) {
		unsigned long first = strtoul(item, &end, 10), last = first;

		if (*end == '-' && isdigit((u8)end[1]))
			last = strtoul(end + 1, &end, 10);
		if (!isdigit((u8)*item) || end[strspn(end, "\r\n")] ||
		    first > last || last >= CPU_SETSIZE)
			return false;
		while (first <= last)
			CPU_SET(first++, cpus);
	}
	return true;
}

static void find_cpus(u32 node, cpu_set_t *cpus)
{
	char text[4096];
	FILE *file;

	snprintf(text, sizeof(text), "/sys/devices/system/node/node%u/cpulist",
		 node);
	file = fopen(text, "re");
	if (!file)
		return;
	if (fgets(text, sizeof(text), file))
		parse_cpus(text, cpus);
	fclose(file);
}

int ina_affinity_read(struct ina_affinity *affinity, bool log,
		      char error[INA_ERROR_BYTES])
{
	const char *node = ina_getenv("INA_NUMA");
	const char *cpus = ina_getenv("INA_CPUS");

	*affinity = (struct ina_affinity){ .log = log };
	if (node &&
	    ina_parse_number("INA_NUMA", node, 0, INA_NUMA_NODES_MAX - 1,
			     &affinity->node, error))
		return -EINVAL;
	if (cpus && !parse_cpus(cpus, &affinity->cpus))
		return ina_explain(
			error, -EINVAL,
			"INA_CPUS is \"%.64s\"; give a list such as 0-7,16, of CPUs below %d",
			cpus, CPU_SETSIZE);
	if (node && !cpus)
		find_cpus(affinity->node, &affinity->cpus);
	affinity->node += !!node;
	return 0;
}

void ina_affinity_pin(const struct ina_affinity *affinity, pthread_t thread)
{
	int err;

	if (!CPU_COUNT(&affinity->cpus))
		return;
	err = pthread_setaffinity_np(thread, sizeof(affinity->cpus),
				     &affinity->cpus);
	if (err && affinity->log)
		fprintf(stderr,
			"ina: cannot keep a thread on the CPUs of INA_CPUS or INA_NUMA: %s\n",
			strerror(err));
}

/* Not MPOL_BIND: a full node should slow a job, and not end it. */
static struct ina_memory_policy policy_of(const struct ina_affinity *affinity)
{
	struct ina_memory_policy policy = { .mode = MPOL_PREFERRED };
	u32 node = affinity->node - 1, bits = 8 * sizeof(long);

	policy.nodes[node / bits] = 1UL << node % bits;
	return policy;
}

static void log_refusal(const struct ina_affinity *affinity)
{
	if (affinity->log)
		fprintf(stderr, "ina: cannot put memory on NUMA node %u: %s\n",
			affinity->node - 1, strerror(errno));
}

void ina_affinity_bind(const struct ina_affinity *affinity, void *memory,
		       size_t bytes)
{
	struct ina_memory_policy policy;

	if (!affinity->node)
		return;
	policy = policy_of(affinity);
	if (syscall(SYS_mbind, memory, bytes, policy.mode, policy.nodes,
		    MASK_BITS, MPOL_MF_MOVE))
		log_refusal(affinity);
}

static long set_policy(const struct ina_memory_policy *policy)
{
	return syscall(SYS_set_mempolicy, policy->mode, policy->nodes,
		       MASK_BITS);
}

void ina_affinity_enter(const struct ina_affinity *affinity,
			struct ina_memory_policy *before)
{
	struct ina_memory_policy policy;

	*before = (struct ina_memory_policy){};
	if (!affinity->node)
		return;
	policy = policy_of(affinity);
	before->changed = !syscall(SYS_get_mempolicy, &before->mode,
				   before->nodes, MASK_BITS, NULL, 0UL) &&
			  !set_policy(&policy);
	if (!before->changed)
		log_refusal(affinity);
}

void ina_affinity_leave(const struct ina_memory_policy *before)
{
	if (before->changed)
		set_policy(before);
}

/* Signals are the application's: the thread starts with all of them blocked. */
int ina_thread_start(pthread_t *thread, const char *name,
		     const struct ina_affinity *affinity, void *(*run)(void *),
		     void *arg)
{
	sigset_t all, before;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(thread, NULL, run, arg);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (err)
		return err;
	pthread_setname_np(*thread, name);
	ina_affinity_pin(affinity, *thread);
	return 0;
}
