// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <errno.h>
#include <unistd.h>

#include <inad/log/log.h>
#include <util/loop.h>
#include <util/must.h>
#include <xdp/maps.h>

#include "state.h"
#include "xdp.h"
#include "xdp_context.h"

#ifdef INA_HAVE_SKELETON
#include "xdp_skeleton.h"

#include "xdp_entry.h"
#endif

struct discarded {
	LIST_ENTRY(discarded) link;
	int map;
	u64 at;
	u8 key[sizeof(struct ina_addr)];
};

static void delete_one(struct ina_timer *unused);

static struct ina_timer timer = { .fire = delete_one };
static LIST_HEAD(, discarded) discarded;
struct xdp xdp;

static void delete_one(struct ina_timer *unused)
{
	struct discarded *entry, *next;
	bool deleted = false;

	list_for_each_entry_safe(entry, next, &discarded) {
		if (deleted || entry->at > ina_now_ns()) {
			ina_timer_by(&timer,
				     ina_max(entry->at, ina_now_ns() + INA_MS));
			continue;
		}
		/*
		 * A memory inherited and never reclaimed still has its entry in
		 * "flows".
		 */
		if (entry->map == xdp.memories)
			bpf_map_delete_elem(xdp.flows, entry->key);
		bpf_map_delete_elem(entry->map, entry->key);
		LIST_REMOVE(entry, link);
		free(entry);
		deleted = true;
	}
}

void xdp_keep(int map, const void *key, size_t size)
{
	struct discarded *entry, *next;

	list_for_each_entry_safe(entry, next, &discarded) {
		if (entry->map != map || memcmp(entry->key, key, size))
			continue;
		LIST_REMOVE(entry, link);
		free(entry);
	}
}

void xdp_discard(int map, const void *key, size_t size, u64 at)
{
	struct discarded *entry = must_alloc(1, sizeof(*entry));

	entry->map = map;
	entry->at = at;
	memcpy(entry->key, key, size);
	LIST_INSERT_HEAD(&discarded, entry, link);
	ina_timer_by(&timer, at);
}

bool xdp_awaits_flows(void)
{
	struct discarded *entry;

	LIST_FOREACH(entry, &discarded, link)
		if (entry->at > ina_now_ns())
			return true;
	return false;
}

#ifdef INA_HAVE_SKELETON
static int __attribute__((format(printf, 2, 0)))
print_warning(enum libbpf_print_level level, const char *format, va_list args)
{
	return level == LIBBPF_WARN ? vfprintf(stderr, format, args) : 0;
}

/* bond_slaves and cpus refer to programs, so each inad fills its own. */
static bool is_pinned(const struct ina_bpf *bpf, const struct bpf_map *map)
{
	return !bpf_map__is_internal(map) && map != bpf->maps.bond_slaves &&
	       map != bpf->maps.cpus;
}

static int configure(struct ina_bpf *bpf, struct bpf_program *wanted)
{
	u32 slots = xdp.merges ? config.sw.slots : 1;
	struct bpf_program *program;
	struct bpf_map *map;
	int error = 0;

	bpf->rodata->settings = (struct ina_fast_settings){
		.slots = slots,
		.traces_per_slot = ina_traces_per_slot(slots),
		.switch_port = htons(config_port(INA_PORT_SWITCH)),
		.join_port = htons(config_port(INA_PORT_JOIN)),
		.switch_dscp = config.sw.dscp,
	};
	bpf_map__set_max_entries(bpf->maps.slots, slots);
	bpf_map__set_max_entries(
		bpf->maps.traces,
		xdp.merges ? slots * ina_traces_per_slot(slots) : 1);
	if (xdp.merges) {
		bpf_map__set_max_entries(bpf->maps.cpus,
					 libbpf_num_possible_cpus());
	} else {
		/* Shrink the unused LRU maps, since the kernel preallocates them. */
		bpf_map__set_max_entries(bpf->maps.arrivals, 1);
		bpf_map__set_max_entries(bpf->maps.checks, 1);
	}
	bpf_object__for_each_program(program, bpf->obj)
		bpf_program__set_autoload(program, program == wanted);
	bpf_program__set_autoload(bpf->progs.ina_copy, xdp.merges);
	bpf_program__set_autoload(bpf->progs.ina_reflect, xdp.merges);
	bpf_object__for_each_map(map, bpf->obj)
		if (!error && is_pinned(bpf, map))
			error = bpf_map__set_pin_path(
				map, state_path("map_%s", bpf_map__name(map)));
	return error;
}

static int load(void)
{
	/* It lives as long as the process. */
	static struct ina_bpf *bpf;
	struct bpf_program *program;
	int error;

	libbpf_set_print(print_warning);
	bpf = ina_bpf__open();
	if (!bpf)
		return -errno;
	program = xdp.merges ? bpf->progs.ina_switch : bpf->progs.ina_host;
	if (xdp.merges && xdp.fast_path)
		program = bpf->progs.ina_both;
	error = configure(bpf, program);
	if (!error)
		error = xdp_context_adapt(bpf->obj) ?: ina_bpf__load(bpf);
	if (error) {
		ina_bpf__destroy(bpf);
		return error;
	}
	xdp.program = bpf_program__fd(program);
	xdp.copy = bpf_program__fd(bpf->progs.ina_copy);
	xdp.reflect = bpf_program__fd(bpf->progs.ina_reflect);
	xdp.flows = bpf_map__fd(bpf->maps.flows);
	xdp.memories = bpf_map__fd(bpf->maps.memories);
	xdp.jobs = bpf_map__fd(bpf->maps.jobs);
	xdp.ports = bpf_map__fd(bpf->maps.ports);
	xdp.slots = bpf_map__fd(bpf->maps.slots);
	xdp.tenants = bpf_map__fd(bpf->maps.tenants);
	xdp.counters = bpf_map__fd(bpf->maps.counters);
	xdp.arrivals = bpf_map__fd(bpf->maps.arrivals);
	xdp.checks = bpf_map__fd(bpf->maps.checks);
	xdp.cpus = bpf_map__fd(bpf->maps.cpus);
	xdp.frames = bpf_map__fd(bpf->maps.frames);
	xdp.bond_slaves = bpf_map__fd(bpf->maps.bond_slaves);
	xdp.ingress = bpf_map__fd(bpf->maps.ingress);
	xdp.callee = bpf_map__fd(bpf->maps.callee);
	return bpf_map_update_elem(xdp.callee, &(u32){ 0 }, &xdp.program,
				   BPF_ANY);
}

int xdp_entry(u32 ifindex)
{
	return xdp_entry_load(ifindex, xdp.ingress, xdp.callee);
}
#else
int xdp_entry(u32 ifindex)
{
	return -ENOPKG;
}

static int load(void)
{
	return -ENOPKG;
}
#endif

/* Tests for privilege first, so that an unprivileged inad prints no libbpf warnings. */
static int may_load(void)
{
	int map = bpf_map_create(BPF_MAP_TYPE_DEVMAP, NULL, sizeof(u32),
				 sizeof(u32), 1, NULL);

	if (map < 0)
		return map;
	close(map);
	return 0;
}

/* Returns how many of the two pinned parts (enum state_part) can be reused. */
static u32 adopt_maps(void)
{
	char own[128], memories[128];

	snprintf(own, sizeof(own), "maps%x-flow%x-host%d-slots%u-port%u",
		 INA_MAPS_LAYOUT, INA_FLOW_LAYOUT, xdp.fast_path,
		 xdp.merges ? config.sw.slots : 0, config.ports.first);
	snprintf(memories, sizeof(memories), "flow%x-bytes%zx-host%d",
		 INA_FLOW_LAYOUT, sizeof(struct ina_memory), xdp.fast_path);
	if (state_adopt(STATE_MEMORIES, memories))
		return 1 + state_adopt(STATE_OWN_MAPS, own);
	/* The other maps describe flows whose memories are gone, so drop them too. */
	state_remove_maps(STATE_OWN_MAPS);
	return state_adopt(STATE_OWN_MAPS, own);
}

/* Pinned links are always kept, and get the new program without a reset of the NIC. */
static int load_pinned(void)
{
	u32 kept;
	int error;

	if (state_open(true) == -EBUSY)
		errx(1, "%s", state_unpinned);
	/* If pinned maps match but do not load, remove one part at a time and retry. */
	for (u32 tries = 3; tries--;) {
		kept = adopt_maps();
		error = load();
		if (!error || !kept)
			break;
		state_remove_maps(kept == 2 ? STATE_OWN_MAPS : STATE_MEMORIES);
	}
	if (error)
		state_clear();
	else if (kept == 2)
		log_info("took over what is pinned in %s", config.state_dir);
	else if (kept)
		log_info(
			"took over the flows' memories in %s, and made the other maps anew",
			config.state_dir);
	else if (*state_unpinned)
		log_info("XDP will stop with inad: %s", state_unpinned);
	return error;
}

static void explain(char reason[INA_REASON_BYTES], int error)
{
	const char *cause = strerror(-error);

	if (error == -EPERM)
		cause = "it needs root, or CAP_BPF, CAP_PERFMON and CAP_NET_ADMIN";
	else if (error == -ENOPKG)
		cause = "it was built without them";
	snprintf(reason, INA_REASON_BYTES,
		 "inad cannot load the XDP programs: %s", cause);
}

/* An earlier inad's program on the switch's ports would go on taking frames. */
static void remove_old_switch(void)
{
	if (config.sw.interfaces.count && !state_open(false))
		state_clear();
}

void xdp_start(void)
{
	char reason[INA_REASON_BYTES];
	int error;

	xdp.fast_path = config.host.on &&
			config.host.fast_path != FAST_PATH_OFF;
	xdp.merges = config.sw.on && config.sw.mode == MODE_XDP;
	if (!xdp.fast_path)
		strcpy(xdp.no_fast_path, "inad's config has fast_path = off");
	if (!xdp.merges)
		strcpy(xdp.no_switch,
		       config.sw.mode == MODE_USER ?
			       "inad's config has mode = user" :
			       "mode = auto uses the workers, which add floats too");
	if (!xdp.fast_path && !xdp.merges) {
		remove_old_switch();
		return;
	}
	error = may_load() ?: load_pinned();
	if (!error)
		return;
	explain(reason, error);
	if (config.sw.mode == MODE_XDP)
		errx(1, "mode is xdp, but %s", reason);
	log_info("%s", reason + strlen("inad "));
	strcpy(xdp.no_fast_path, reason);
	xdp.fast_path = false;
}

u32 xdp_memory_id(int fd)
{
	struct bpf_map_info info = {};
	u32 size = sizeof(info);

	if (bpf_obj_get_info_by_fd(fd, &info, &size) ||
	    info.type != BPF_MAP_TYPE_ARRAY ||
	    info.value_size != sizeof(struct ina_memory))
		return 0;
	return info.id;
}
