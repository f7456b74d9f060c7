// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina_entry, the program on a veth's hook. */
#include <kselftest_harness.h>
#include <linux/if_link.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <pthread.h>
#include <sched.h>
#include <sys/socket.h>

#include "../../bench/switch/frames.h"

#define DETACHES 30

/* The device that the switch notes for a join from @node, or 0. */
static u32 device_noted(int program, u8 node)
{
	struct datagram join = { .from = node_addr(node, JOIN_PORT, true),
				 .to = node_addr(SWITCH_NODE, JOIN_PORT, true),
				 .size = sizeof(struct ina_fast_join) };
	LIBBPF_OPTS(bpf_test_run_opts, run);
	struct ina_join_key key = {};
	struct ina_link link = {};
	struct wire wire;

	build_frame(&wire, &join);
	run.data_in = wire.byte;
	run.data_size_in = wire.size;
	memcpy(&key.from, join.from.ip, sizeof(key.from));
	if (!bpf_prog_test_run_opts(program, &run))
		bpf_map_lookup_elem(bpf_map__fd(programs->maps.arrivals), &key,
				    &link);
	return link.ifindex;
}

TEST(the_entry_names_the_device_for_its_own_frames_alone)
{
	cpu_set_t one = {};

	if (!programs)
		SKIP(return, "needs root");
	CPU_SET(sched_getcpu(), &one);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(one), &one));
	EXPECT_EQ(42,
		  device_noted(load_entry(42, programs->progs.ina_switch), 1));
	EXPECT_EQ(INGRESS,
		  device_noted(bpf_program__fd(programs->progs.ina_switch), 2));
}

struct flood {
	struct sockaddr_ll to;
	struct wire wire;
	int fd;
	bool over;
};

/* Frames that the switch counts, and passes since it has no such job. */
static void *flood(void *argument)
{
	struct flood *self = argument;

	while (!__atomic_load_n(&self->over, __ATOMIC_RELAXED))
		sendto(self->fd, self->wire.byte, self->wire.size, 0,
		       (void *)&self->to, sizeof(self->to));
	return NULL;
}

static u64 frames_seen(void)
{
	u64 count[libbpf_num_possible_cpus()], total = 0;
	const u32 first = 0;

	if (bpf_map_lookup_elem(bpf_map__fd(programs->maps.frames), &first,
				count))
		return 0;
	for (u32 i = 0; i < sizeof(count) / sizeof(*count); i++)
		total += count[i];
	return total;
}

TEST(xdp_leaves_a_veth_under_traffic)
{
	LIBBPF_OPTS(bpf_link_create_opts, native, .flags = XDP_FLAGS_DRV_MODE);
	struct datagram datagram = { .from = node_addr(1, 1, true),
				     .to = node_addr(2, SWITCH_PORT, true) };
	static struct flood sender;
	pthread_t thread;
	u32 ifindex;
	int entry;

	if (!getenv("INA_GUEST"))
		SKIP(return, "only in a guest, whose kernel may crash");
	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	/* NOLINTNEXTLINE(cert-env33-c): a fixed command */
	ASSERT_EQ(0, system("ip link add in up type veth peer out && "
			    "ip link set out up && ethtool -K in gro on"));
	ifindex = if_nametoindex("in");
	entry = load_entry(ifindex, programs->progs.ina_switch);
	ASSERT_GE(entry, 0);
	fill_datagram(&datagram, 1, PAYLOAD);
	build_frame(&sender.wire, &datagram);
	sender.to.sll_ifindex = if_nametoindex("out");
	sender.fd = socket(AF_PACKET, SOCK_RAW, 0);
	ASSERT_EQ(0, pthread_create(&thread, NULL, flood, &sender));
	for (u32 i = 0; i < DETACHES; i++) {
		u64 before = frames_seen();
		int link = bpf_link_create(entry, ifindex, BPF_XDP, &native);

		ASSERT_GE(link, 0);
		while (frames_seen() == before)
			usleep(100);
		ASSERT_EQ(0, bpf_link_detach(link));
		close(link);
	}
	__atomic_store_n(&sender.over, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	load_programs("ina_switch", "");
	return test_harness_run(argc, argv);
}
