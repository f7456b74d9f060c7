// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A flow's memory, its entries in XDP's maps, and XDP on its interfaces. */
#include <bpf/bpf.h>
#include <errno.h>
#include <unistd.h>

#include <fast/maps.h>
#include <util/affinity.h>

#include "flow.h"
#include "inad/xdp/interface.h"

/* Attaching resets some NICs, so XDP stays for a job that follows at once. */
#define DETACH_DELAY SECOND

/* Counts against its user until the kernel frees it, not until its flow ends. */
struct memory {
	LIST_ENTRY(memory) link;
	u32 id, uid;
	bool released;
};

static LIST_HEAD(, memory) memories;

/* XDP slows an interface's other traffic, so "auto" keeps it only while used. */
static void detach_if_unused(struct timer *timer)
{
	const struct flow *flow;

	LIST_FOREACH(flow, &flows, link)
		if (flow->memory)
			return;
	if (xdp_awaits_flows())
		timer_by(timer, now() + DETACH_DELAY);
	else
		interfaces_release_host();
}

static void schedule_detach(void)
{
	static struct timer timer = { .fire = detach_if_unused };

	if (config.host.fast_path == FAST_PATH_AUTO)
		timer_by(&timer, now() + DETACH_DELAY);
}

void fast_path_start(void)
{
	struct ina_addr key, *last = NULL;

	schedule_detach();
	while (xdp.fast_path &&
	       !bpf_map_get_next_key(xdp.memories, last, &key)) {
		xdp_discard(xdp.memories, &key, sizeof(key),
			    now() + JOIN_LEASE);
		last = &key;
	}
}

u32 fast_path_memory_id(int fd)
{
	struct bpf_map_info info = {};
	u32 size = sizeof(info);

	if (bpf_obj_get_info_by_fd(fd, &info, &size) ||
	    info.type != BPF_MAP_TYPE_ARRAY ||
	    info.value_size != sizeof(struct ina_memory))
		return 0;
	return info.id;
}

/* Without CAP_SYS_ADMIN there is no telling, and it must not count for ever. */
static bool memory_exists(u32 id)
{
	int fd = bpf_map_get_fd_by_id(id);

	if (fd >= 0)
		close(fd);
	return fd != -ENOENT && fd != -EPERM;
}

static u64 bytes_held_by(u32 uid)
{
	struct memory *memory, *next;
	u64 bytes = 0;

	list_for_each_entry_safe(memory, next, &memories) {
		if (memory->released && !memory_exists(memory->id)) {
			LIST_REMOVE(memory, link);
			free(memory);
		} else if (memory->uid == uid) {
			bytes += sizeof(struct ina_memory);
		}
	}
	return bytes;
}

static void charge(struct flow *flow, u32 id)
{
	struct memory *memory;

	LIST_FOREACH(memory, &memories, link)
		if (memory->id == id)
			break;
	if (!memory) {
		memory = allocate(sizeof(*memory));
		LIST_INSERT_HEAD(&memories, memory, link);
	}
	memory->id = id;
	memory->uid = flow->uid;
	memory->released = false;
	flow->memory = memory;
	xdp_keep(xdp.memories, &flow->local, sizeof(flow->local));
}

static u32 interface_to(const struct flow *flow, const struct ina_addr *to)
{
	struct route route;

	if (site_route(home, &flow->local, to, &route) || route.local)
		return 0;
	return route.ifindex;
}

/* The fast path helps if any of the flow's interfaces has it. */
static const char *attach(const struct flow *flow)
{
	const struct interface_names *names = &config.host.interfaces;
	const char *reason =
		"all ranks are on this host, and loopback has no fast path";
	u32 index, last = 0;

	for (u32 i = 0; i < flow->terms.size; i++) {
		index = interface_to(flow, &flow->peer[i]);
		if (index && index != last && !names->count) {
			const char *failure = interface_serve_host(index);

			reason = reason ? failure : NULL;
		}
		last = index ?: last;
	}
	if (!last || !names->count)
		return reason;
	reason = "none of the interfaces in inad's config exists";
	for (u32 i = 0; i < names->count; i++) {
		const struct interface *named = interface_named(names->name[i]);
		const char *failure =
			named ? interface_serve_host(named->index) : reason;

		reason = reason ? failure : NULL;
	}
	return reason;
}

/* The flow's first interface that is on a VLAN, or 0. */
static u32 vlan_of(const struct flow *flow)
{
	for (u32 i = 0; i < flow->terms.size; i++) {
		u32 index = interface_to(flow, &flow->peer[i]);

		if (interface_is_tagged(index))
			return index;
	}
	return 0;
}

static int write_entry(const struct flow *flow)
{
	struct ina_fast_flow entry = {
		.token = flow->terms.token,
		.priority_max = tenancy_in_force(&flow->tenancy).priority_max,
		.payload = flow->terms.payload,
		.vlan = vlan_of(flow),
		.dscp = flow->dscp,
	};

	memcpy(entry.endpoint, flow->routes.endpoint, sizeof(entry.endpoint));
	memcpy(entry.peer, flow->peer, flow->terms.size * sizeof(*entry.peer));
	return bpf_map_update_elem(xdp.flows, &flow->local, &entry, BPF_ANY);
}

static const char *why_unfit(const struct flow *flow)
{
	if (!xdp.fast_path)
		return xdp.no_fast_path;
	if (flow->site != home)
		return "the rank is not in inad's network namespace; use the host's, or run inad in the rank's";
	if (flow->layout != INA_FLOW_LAYOUT)
		return "inad and the flow's owner are of different versions; upgrade the older";
	return NULL;
}

static int decline(struct flow *flow, const char *reason)
{
	if (reason)
		explain_why(flow->no_fast_path, "%s", reason);
	if (xdp.fast_path)
		say_of_job("flow %u has no fast path: %s", flow->id,
			   flow->no_fast_path);
	return -1;
}

/* Not by BPF_F_NUMA_NODE: an inner map must have the flags of its template. */
static int create_map(u32 node)
{
	LIBBPF_OPTS(bpf_map_create_opts, options,
		    .map_flags = INA_MEMORY_FLAGS);
	struct ina_affinity affinity = {
		.node = node <= INA_NUMA_NODES_MAX ? node : 0,
	};
	struct ina_memory_policy policy;
	int fd;

	ina_affinity_enter(&affinity, &policy);
	fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "ina_memory", sizeof(u32),
			    sizeof(struct ina_memory), 1, &options);
	ina_affinity_leave(&policy);
	return fd;
}

static int make_memory(struct flow *flow)
{
	int fd = create_map(flow->node);
	int error;

	if (fd < 0)
		return fd;
	/* An earlier flow on this port must not meet the new memory. */
	bpf_map_delete_elem(xdp.flows, &flow->local);
	error = bpf_map_update_elem(xdp.memories, &flow->local, &fd, BPF_ANY);
	if (!error) {
		charge(flow, fast_path_memory_id(fd));
		error = write_entry(flow);
	}
	if (!error)
		return fd;
	fast_path_release(flow);
	close(fd);
	return error;
}

int fast_path_grant(struct flow *flow)
{
	const char *reason = xdp_why_no_fast_path(flow->wants_fast_path);
	u64 limit = (u64)config.host.user_memory_mib << 20;
	int fd;

	if (reason) {
		explain_why(flow->no_fast_path, "%s", reason);
		return -1;
	}
	schedule_detach();
	reason = why_unfit(flow) ?: attach(flow);
	if (reason)
		return decline(flow, reason);
	if (bytes_held_by(flow->uid) + sizeof(struct ina_memory) > limit) {
		explain_why(
			flow->no_fast_path,
			"uid %u would hold more than %u MiB, inad's limit user_memory_mib",
			flow->uid, config.host.user_memory_mib);
		return decline(flow, NULL);
	}
	fd = make_memory(flow);
	if (fd >= 0)
		return fd;
	explain_why(flow->no_fast_path, "inad cannot make its memory: %s",
		    fd == -E2BIG ? "the host has too many flows" :
				   strerror(-fd));
	return decline(flow, NULL);
}

void fast_path_adopt(struct flow *flow, int memory)
{
	const char *reason = why_unfit(flow);
	struct ina_fast_flow entry;
	u32 id;

	if (!reason && (bpf_map_lookup_elem(xdp.flows, &flow->local, &entry) ||
			entry.token != flow->terms.token ||
			bpf_map_lookup_elem(xdp.memories, &flow->local, &id) ||
			(memory >= 0 && fast_path_memory_id(memory) != id)))
		reason = "inad does not know the running flow's memory";
	if (reason) {
		decline(flow, reason);
		return;
	}
	charge(flow, id);
	fast_path_update(flow);
}

void fast_path_update(struct flow *flow)
{
	if (!flow->memory)
		return;
	write_entry(flow);
	explain_why(flow->no_fast_path, "%s", attach(flow) ?: "");
}

void fast_path_release(struct flow *flow)
{
	if (!flow->memory)
		return;
	bpf_map_delete_elem(xdp.flows, &flow->local);
	xdp_discard(xdp.memories, &flow->local, sizeof(flow->local), 0);
	flow->memory->released = true;
	flow->memory = NULL;
	schedule_detach();
}
