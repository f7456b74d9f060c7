// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One rank of an exact sum, which prints where libina's memory and threads are. */
#include <dirent.h>
#include <err.h>
#include <lib/api/comm.h>
#include <lib/transport/shm/state.h>
#include <linux/mempolicy.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT 20000

static void sum(struct ina_comm *comm)
{
	static s32 values[COUNT];
	struct ina_collective call = { .kind = INA_ALLREDUCE,
				       .type = INA_INT32,
				       .op = INA_SUM,
				       .send = values,
				       .recv = values,
				       .count = COUNT };
	struct ina_request *request;
	int n = ina_size(comm);

	for (int i = 0; i < COUNT; i++)
		values[i] = i * (ina_rank(comm) + 1) - 7;
	if (ina_start(comm, &call, sizeof(call), &request) || ina_wait(request))
		errx(1, "%s", ina_last_error(comm));
	for (int i = 0; i < COUNT; i++)
		if (values[i] != i * n * (n + 1) / 2 - 7 * n)
			errx(1, "value %d is %d", i, values[i]);
}

/* The nodes of every 16th page, a bit for each. 0 if the kernel does not say. */
static u64 nodes_of(u8 *memory, size_t bytes)
{
	u64 nodes = 0;
	int node;

	for (size_t at = 0; at < bytes; at += 16 * sysconf(_SC_PAGESIZE)) {
		/* A private page that was never written is the zero page. */
		madvise(memory + at, 1, MADV_POPULATE_WRITE);
		if (!syscall(SYS_get_mempolicy, &node, NULL, 0UL, memory + at,
			     MPOL_F_NODE | MPOL_F_ADDR))
			nodes |= 1ULL << node % 64;
	}
	return nodes;
}

/* Every other thread is libina's. Their CPUs, a bit for each. */
static void print_threads(void)
{
	DIR *folder = opendir("/proc/self/task");
	struct dirent *entry;
	u64 cpus = 0;
	u32 count = 0;

	while (folder && (entry = readdir(folder))) {
		pid_t thread = strtol(entry->d_name, NULL, 10);
		cpu_set_t set;

		if (!thread || thread == getpid() ||
		    sched_getaffinity(thread, sizeof(set), &set))
			continue;
		for (u32 cpu = 0; cpu < CPU_SETSIZE; cpu++)
			cpus |= (u64) !!CPU_ISSET(cpu, &set) << cpu % 48;
		count++;
	}
	if (folder)
		closedir(folder);
	printf(", \"threads\": %u, \"cpus\": %llu", count, cpus);
}

/* So that only libina can be why anything is on the planned node. */
static void move_away(void)
{
	const char *node = getenv("INA_NUMA");
	unsigned long other = node && !strcmp(node, "0") ? 2 : 1;
	cpu_set_t all;

	memset(&all, 0xff, sizeof(all));
	sched_setaffinity(0, sizeof(all), &all);
	syscall(SYS_set_mempolicy, MPOL_PREFERRED, &other, 3UL);
}

int main(void)
{
	struct ina_owner *owner, *flow;
	struct ina_comm *comm;
	struct ina_info info;

	move_away();
	if (ina_init(&comm))
		errx(1, "%s", ina_last_error(NULL));
	sum(comm);
	owner = comm->channel.owner;
	flow = owner;
	ina_get_info(comm, &info, sizeof(info));
	printf("{\"rank\": %d, \"ring\": %llu", ina_rank(comm),
	       nodes_of(owner->ring, owner->ring_bytes));
	if (owner->hosts) {
		struct ina_shm *shm = ina_shm_of(owner);

		flow = shm->flow;
		printf(", \"order\": %u", shm->local_rank);
		if (ina_shm_leads(shm))
			printf(", \"sums\": %llu",
			       nodes_of(shm->sums, 2 * owner->ring_bytes));
	}
	if (flow)
		printf(", \"flow\": %llu",
		       nodes_of(flow->ring, flow->ring_bytes));
	print_threads();
	printf(", \"module\": %d, \"fast_path\": %d, \"merged\": %llu, \"interface\": \"%s\"}\n",
	       !!(info.flags & INA_INFO_MODULE),
	       !!(info.flags & INA_INFO_FAST_PATH), info.counters.merged,
	       getenv("INA_IFNAME") ?: "");
	ina_destroy(comm);
	return 0;
}
