// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <unistd.h>

#include <inad/log/log.h>
#include <inad/net/netns.h>
#include <inad/switch/worker/workers.h>
#include <inad/xdp/interface.h>
#include <inad/xdp/xdp.h>
#include <util/must.h>
#include <util/net/datagram.h>

#include "check.h"
#include "datapath.h"
#include "job.h"
#include "job_plan.h"

/* Reading a slot from XDP copies its payload, so larger tables are sampled. */
#define SLOTS_READ_MAX 4096
#define SLOTS_READ_GAP (100 * INA_MS)

struct neighbour {
	struct ina_hop hop;
	struct ina_ranks ranks;
	bool parent;
};

void datapath_learn(const struct join_message *join,
		    const struct ina_datagram_addrs *addrs,
		    struct ina_link *link)
{
	struct ina_join_key key;
	struct ina_link learned;
	struct route route;

	memcpy(&key.from, addrs->from.ip, sizeof(key.from));
	memcpy(key.code, join->code, sizeof(key.code));
	/* An adopted lease has no join, and so no code. */
	if (!xdp.merges || sodium_is_zero(join->code, sizeof(join->code)) ||
	    bpf_map_lookup_elem(xdp.arrivals, &key, &learned) ||
	    memcmp(&learned.local, addrs->to.ip, sizeof(learned.local)))
		return;
	/* XDP has seen the frame below its VLAN, and without the tag. */
	if (!netns_route(own_netns, NULL, &join->addr, &route) &&
	    interface_is_tagged(route.ifindex))
		learned.ifindex = route.ifindex;
	*link = learned;
}

u32 datapath_port_toward(const struct ina_addr *ip)
{
	const struct lease *lease;
	const struct job *job;

	LIST_FOREACH(job, &jobs, link)
		TAILQ_FOREACH(lease, &job->leases, link)
			if (lease->via.ifindex &&
			    ina_ip_equal(&lease->join.addr, ip))
				return lease->via.ifindex;
	return 0;
}

static int by_device(const void *a, const void *b)
{
	const struct ina_hop *x = a, *y = b;

	if (x->link.ifindex != y->link.ifindex)
		return x->link.ifindex < y->link.ifindex ? -1 : 1;
	return memcmp(&x->addr, &y->addr, sizeof(x->addr));
}

/* A rank that two leases claim stays with the older, so INA_RANKS_MAX entries suffice. */
static u32 list_neighbours(const struct job *job, struct neighbour *list)
{
	struct ina_ranks taken = {};
	const struct lease *lease;
	u32 count = 0;

	TAILQ_FOREACH(lease, &job->leases, link) {
		struct neighbour new = { lease_hop(lease), lease->join.ranks,
					 lease->parent };

		ina_ranks_drop(&new.ranks, &taken);
		if (lease->join.plan || lease->awaits_check ||
		    ina_ranks_empty(&new.ranks))
			continue;
		ina_ranks_join(&taken, &new.ranks);
		list[count++] = new;
	}
	qsort(list, count, sizeof(*list), by_device);
	return count;
}

static void make_tables(struct job *job)
{
	struct neighbour list[INA_RANKS_MAX];
	u32 count = job->plan ? 0 : list_neighbours(job, list);

	ina_switch_job_clear(&job->fast.job);
	memset(job->fast.hop, 0, sizeof(job->fast.hop));
	job->parent = 0;
	ina_ranks_clear(&job->has_layout);
	if (job->plan)
		job_plan_tables(job);
	ina_switch_set_limits(&job->fast.job, job->tenant, &job->tenancy,
			      config.sw.ps_per_byte);
	ina_switch_set_dedicated(&job->fast.job, job->size, job->dedicated);
	for (u32 i = 0; i < count; i++) {
		ina_switch_add_neighbour(&job->fast.job, &list[i].ranks);
		job->fast.hop[i] = list[i].hop;
		if (list[i].parent)
			job->parent = i + 1;
	}
}

static bool has_lease_in(const struct job *job, enum check_state state)
{
	const struct lease *lease;

	TAILQ_FOREACH(lease, &job->leases, link)
		if (lease->path && !lease->awaits_check &&
		    check_state(lease) == state)
			return true;
	return false;
}

static const char *why_not_xdp(const struct job *job)
{
	const struct ina_fast_job *fast = &job->fast;

	if (!xdp.merges)
		return xdp.no_switch;
	if (job->payload > INA_XDP_PART)
		return "XDP cannot broadcast jumbo frames; INA_MTU=3000 makes them fit";
	for (u32 i = 0; i < fast->job.neighbours; i++) {
		const struct ina_hop *hop = &fast->hop[i];

		if (!interface_merges(hop->link.ifindex))
			return "a neighbour is local, or on an interface without native XDP";
		if (ina_addr_family(&hop->addr) !=
		    ina_addr_family(&fast->hop[0].addr))
			return "its neighbours mix IPv4 and IPv6";
	}
	if (has_lease_in(job, CHECK_FAILED))
		return "the frames that XDP sends do not arrive; ina doctor says why";
	if (has_lease_in(job, CHECK_UNPROVEN))
		return "a neighbour has yet to confirm that XDP's frames arrive";
	return NULL;
}

/* Under a plan, a rank may need one neighbour as a sender and another as a reducer. */
static u32 ports_needed(const struct job *job)
{
	return ina_min(2 * job->size + INA_ENDPOINTS_MAX, INA_RANKS_MAX);
}

static int fill_ports(const struct job *job)
{
	struct bpf_devmap_val port = { .bpf_prog.fd = xdp.copy };
	u32 i;

	for (i = 0; i < job->fast.job.neighbours; i++) {
		port.ifindex = job->fast.hop[i].link.ifindex;
		if (bpf_map_update_elem(job->ports, &i, &port, BPF_ANY))
			return -1;
	}
	while (i < ports_needed(job) && !bpf_map_delete_elem(job->ports, &i))
		i++;
	return 0;
}

/* The devmap is made at its full size, so that it is inserted in "ports" only once. */
static int open_ports(struct job *job)
{
	job->ports = bpf_map_create(BPF_MAP_TYPE_DEVMAP, "ina_ports",
				    sizeof(u32), sizeof(struct bpf_devmap_val),
				    ports_needed(job), NULL);
	if (job->ports < 0)
		return -1;
	xdp_keep(xdp.ports, &job->fast.token, sizeof(job->fast.token));
	if (!fill_ports(job) &&
	    !bpf_map_update_elem(xdp.ports, &job->fast.token, &job->ports,
				 BPF_ANY))
		return 0;
	close(job->ports);
	job->ports = -1;
	return -1;
}

static const char *write_xdp(struct job *job)
{
	if ((job->ports < 0 ? open_ports(job) : fill_ports(job)) ||
	    bpf_map_update_elem(xdp.jobs, &job->fast.token, &job->fast,
				BPF_ANY))
		return "XDP's maps have no room for it";
	return NULL;
}

void datapath_update(struct job *job)
{
	bool first = !job->fast.job.neighbours;
	const char *before = job->no_xdp;

	make_tables(job);
	workers_update(job);
	job->no_xdp = why_not_xdp(job);
	/* An adopted entry stays as it is until a join tells the job's size. */
	if (!job->no_xdp && job->size)
		job->no_xdp = write_xdp(job);
	if (job->no_xdp && xdp.merges)
		bpf_map_delete_elem(xdp.jobs, &job->fast.token);
	if (job->size && (job->no_xdp || job->fast.job.neighbours) &&
	    (first || before != job->no_xdp))
		log_job("job %u of %u ranks is merged in %s%s", job->number,
			job->size, job->no_xdp ? "userspace: " : "XDP",
			job->no_xdp ?: "");
}

void datapath_remove(struct job *job)
{
	workers_remove(job);
	if (!xdp.merges)
		return;
	bpf_map_delete_elem(xdp.jobs, &job->fast.token);
	xdp_discard(xdp.ports, &job->fast.token, sizeof(job->fast.token), 0);
	if (job->ports >= 0)
		close(job->ports);
}

struct ina_switch_counters datapath_counters(void)
{
	struct ina_switch_counters sum = {}, *per_cpu;
	int cpus = libbpf_num_possible_cpus();
	u32 key = 0;

	workers_add_counters(&sum);
	if (!xdp.merges || cpus < 1)
		return sum;
	per_cpu = must_alloc(1, cpus * sizeof(*per_cpu));
	bpf_map_lookup_elem(xdp.counters, &key, per_cpu);
	for (int cpu = 0; cpu < cpus; cpu++)
		ina_switch_counters_add(&sum, &per_cpu[cpu]);
	free(per_cpu);
	return sum;
}

const struct ina_tenants *datapath_held(void)
{
	static struct ina_tenants sum;
	u32 key = 0;

	if (!xdp.merges || bpf_map_lookup_elem(xdp.tenants, &key, &sum))
		memset(&sum, 0, sizeof(sum));
	for (u32 i = 0; i < INA_TENANTS_MAX; i++)
		sum.of[i].held += workers_held(i);
	return &sum;
}

u32 datapath_slots_in_use(void)
{
	u32 step = (config.sw.slots + SLOTS_READ_MAX - 1) / SLOTS_READ_MAX;
	static u64 read_at;
	struct ina_fast_slot fast;
	static u32 used;

	if (ina_now_ns() - read_at < SLOTS_READ_GAP)
		return used;
	read_at = ina_now_ns();
	used = workers_slots_in_use(read_at);
	for (u32 i = 0; xdp.merges && i < config.sw.slots; i += step)
		if (!bpf_map_lookup_elem(xdp.slots, &i, &fast) &&
		    ina_slot_is_live(&fast.slot, read_at))
			used += step;
	return used;
}
