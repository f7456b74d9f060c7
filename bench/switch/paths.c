// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Two ways to bring contributions to a program, both on the core that runs it.
 * A test run has no driver, and one frame that stays in the cache. Over a veth
 * pair each contribution is a page of its own, which is made and freed:
 *
 *     reduce --> send_clone x 7 --> ranks ---- switch: the measured program
 *        ^-------------------------- one frame in 7 --'
 */
#include <err.h>
#include <linux/if_link.h>
#include <net/if.h>
#include <netpacket/packet.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <util/child.h>

#include "frames.h"
#include "switch.h"

#include "load_bpf.skel.h"

#define TOKEN 1
#define RANK_PORT 23500
#define IP_SECONDS 60
#define POLL_US 10000
#define POLLS_MAX 3000

static struct load_bpf *ranks;
static struct wire frame;
static int switch_ifindex, packet_socket;

static void attach(int ifindex, int program)
{
	if (bpf_xdp_attach(ifindex, program, XDP_FLAGS_DRV_MODE, NULL))
		err(1, "cannot attach an XDP program to a veth");
}

/* If @needed, exits with ip's own message when it fails. */
static void run_ip(char *const *argv, bool needed)
{
	int status = 1;
	char *errors =
		ina_child_output(argv, STDERR_FILENO, IP_SECONDS, &status);

	if (needed && status) {
		fputs(errors ?: "", stderr);
		errx(1, "cannot make a veth pair; is ip installed?");
	}
	free(errors);
}

static void set_up_end(char *name)
{
	/* No link-local address, whose packets would be counted. Fails without IPv6. */
	run_ip((char *[]){ "ip", "link", "set", name, "addrgenmode", "none",
			   NULL },
	       false);
	run_ip((char *[]){ "ip", "link", "set", name, "up", NULL }, true);
}

static void make_veth_pair(void)
{
	run_ip((char *[]){ "ip", "link", "add", "ranks", "mtu", "3100", "type",
			   "veth", "peer", "name", "switch", "mtu", "3100",
			   NULL },
	       true);
	set_up_end("ranks");
	set_up_end("switch");
}

static void make_network(void)
{
	struct bpf_devmap_val sender = {
		.bpf_prog.fd = bpf_program__fd(ranks->progs.send_clone),
	};

	if (unshare(CLONE_NEWNET))
		err(1, "cannot make a network namespace");
	make_veth_pair();
	sender.ifindex = if_nametoindex("ranks");
	switch_ifindex = if_nametoindex("switch");
	attach(sender.ifindex, bpf_program__fd(ranks->progs.reduce));
	for (u32 i = 0; i < LOAD_SENDERS; i++)
		if (bpf_map_update_elem(bpf_map__fd(ranks->maps.senders), &i,
					&sender, BPF_ANY))
			err(1, "cannot fill a devmap");
	packet_socket = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	if (packet_socket < 0)
		err(1, "cannot open a packet socket");
}

/* All ranks are reached through the one interface. */
static void add_job(u32 ifindex)
{
	static struct ina_fast_job job;

	job = (struct ina_fast_job){ .token = TOKEN };
	for (u32 rank = 0; rank < LOAD_RANKS; rank++) {
		ina_switch_add_neighbour(&job.job,
					 &(struct ina_ranks){ { 1 << rank } });
		job.hop[rank].addr = node_addr(rank, RANK_PORT, true);
		job.hop[rank].link =
			node_link(rank, SWITCH_NODE, ifindex, true);
	}
	if (bpf_map_update_elem(bpf_map__fd(programs->maps.jobs), &job.token,
				&job, BPF_ANY))
		err(1, "cannot give the switch its job");
}

static void make_frame(u32 len)
{
	static struct datagram datagram = {
		.to_mac = SWITCH_NODE,
		.packet.hdr = { .type = INA_PKT_CONTRIBUTION, .token = TOKEN },
	};
	struct load *load = &ranks->bss->load;
	const u32 word = 0x9e3779b9;

	datagram.from = node_addr(1, RANK_PORT, true);
	datagram.to = node_addr(SWITCH_NODE, SWITCH_PORT, true);
	datagram.packet.hdr.desc = INA_DESC(len, INA_WORD_SUM, sizeof(word));
	fill_datagram(&datagram, word * LOAD_SENDERS, len);
	load->digest_of_sum = ina_packet_digest(&datagram.packet, len);
	fill_datagram(&datagram, word, len);
	load->digest = ina_packet_digest(&datagram.packet, len);
	load->len = len;
	build_frame(&frame, &datagram);
	memcpy(load->frame, frame.byte, frame.size);
}

void paths_prepare(u32 payload)
{
	cpu_set_t core = {};

	CPU_SET(sched_getcpu(), &core);
	if (sched_setaffinity(0, sizeof(core), &core))
		err(1, "cannot keep to one core");
	if (!load_programs("ina_switch", ""))
		errx(1, "loading XDP programs needs root");
	ranks = load_bpf__open_and_load();
	if (!ranks)
		err(1, "cannot load the benchmark's programs");
	make_network();
	make_frame(payload);
}

static double by_test_run(int program)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame.byte,
		    .data_size_in = frame.size,
		    .repeat = LOAD_FRAGMENTS * LOAD_SENDERS);

	add_job(INGRESS);
	if (bpf_map_update_elem(bpf_map__fd(ranks->maps.measured), &(u32){ 0 },
				&program, BPF_ANY) ||
	    bpf_prog_test_run_opts(bpf_program__fd(ranks->progs.repeat), &run))
		err(1, "cannot make a test run");
	return run.duration;
}

static double by_veth(int program)
{
	const struct sockaddr_ll to = { .sll_family = AF_PACKET,
					.sll_ifindex = switch_ifindex };
	const volatile struct load *load = &ranks->bss->load;

	add_job(switch_ifindex);
	attach(switch_ifindex, program);
	for (int i = 0; i < LOAD_RUN; i++)
		if (sendto(packet_socket, frame.byte, frame.size, 0,
			   (const void *)&to, sizeof(to)) < 0)
			err(1, "cannot send the first frames");
	for (int polls = 0; !load->ended_at; polls++) {
		if (polls == POLLS_MAX)
			errx(1,
			     "frames were lost on the veth, after %u came back",
			     load->returned);
		usleep(POLL_US);
	}
	return (double)(load->ended_at - load->began_at) / LOAD_FRAGMENTS /
	       LOAD_SENDERS;
}

double path_measure(enum path path, enum program program)
{
	const struct bpf_program *all[PROGRAMS] = {
		[PROGRAM_COUNT] = ranks->progs.only_count,
		[PROGRAM_READ] = ranks->progs.only_read,
		[PROGRAM_SWITCH] = programs->progs.ina_switch,
	};
	struct load *load = &ranks->bss->load;
	int fd = bpf_program__fd(all[program]);
	double time;

	load->taken = 0;
	load->returned = 0;
	load->sums = 0;
	load->ended_at = 0;
	time = path == PATH_VETH ? by_veth(fd) : by_test_run(fd);
	/* A test run ends with its last sum unchecked. */
	if (program == PROGRAM_SWITCH &&
	    load->sums != LOAD_FRAGMENTS - (path == PATH_TEST_RUN))
		errx(1, "the switch gave %u right sums, not %u", load->sums,
		     LOAD_FRAGMENTS);
	return time;
}
