// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * One rank of a program that calls the plugin in the order and with the arguments
 * that NCCL's proxy uses, and itself fills and checks the buffers, as a GPU would.
 */
#include <util/clock.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"

static const char usage[] =
	"usage: driver [-v VERSION] [-d DEVICE] [-b BYTES] [-s SECONDS] FOLDER MODE\n"
	"  calls   a ring of point-to-point messages, then every call of CollNet\n"
	"  sums    float sums of BYTES, for SECONDS or until FOLDER/stop exists\n"
	"  pair    messages of BYTES from rank 0 to rank 1, for as long\n"
	"An error from the plugin gives status 10 plus its ncclResult_t.";

void check_result(int result, const char *call)
{
	if (result)
		errx(STATUS_NCCL + result, "rank %d: %s gives %d", rank, call,
		     result);
}

bool goes_on(const struct options *options, uint64_t began_ns)
{
	if (options->seconds)
		return ina_now_ns() - began_ns < options->seconds * 1e9;
	return access("stop", F_OK);
}

/* NCCL puts both kinds of device in one graph, by name and index. */
static void check_devices(void)
{
	struct nccl_device_v12 ours, theirs;
	int count, collnet_count;

	check(net.devices(&count));
	check(coll.devices(&collnet_count));
	if (count != collnet_count)
		errx(1, "%d devices, but %d for CollNet", count, collnet_count);
	for (int dev = 0; dev < count; dev++) {
		check(net.describe(dev, &ours));
		check(coll.describe(dev, &theirs));
		if (strcmp(ours.name, theirs.name) || theirs.mbps < 1000 ||
		    theirs.memory_kinds != NCCL_HOST_MEMORY ||
		    ours.grouped_receives_max != 1)
			errx(1, "NCCL could not use device %d", dev);
		printf("device %d is %s\n", dev, ours.name);
	}
}

static void run(const char *mode, const struct options *options)
{
	bool calls = !strcmp(mode, "calls"), has_collnet;

	if (!strcmp(mode, "pair")) {
		pair_stream(options);
		return;
	}
	if (!calls && strcmp(mode, "sums"))
		errx(2, "%s", usage);
	has_collnet = collnet_open(options);
	if (calls)
		ring_every_size(options);
	if (!has_collnet) {
		puts("no CollNet");
		return;
	}
	if (calls)
		collnet_every_call(options);
	else
		collnet_stream(options);
	collnet_close();
}

int main(int argc, char **argv)
{
	struct options options = { .bytes = 512 << 10 };
	int version = 12, option;

	while ((option = getopt(argc, argv, "v:d:b:s:")) != -1) {
		if (option == 'v')
			version = atoi(optarg);
		else if (option == 'd')
			options.dev = atoi(optarg);
		else if (option == 'b')
			options.bytes = strtoul(optarg, NULL, 10);
		else if (option == 's')
			options.seconds = strtod(optarg, NULL);
		else
			errx(2, "%s", usage);
	}
	if (argc != optind + 2 || options.bytes < 1024 || options.bytes % 8)
		errx(2, "%s", usage);
	setlinebuf(stdout);
	find_ranks(argv[optind]);
	check(load_plugin(version));
	check_devices();
	run(argv[optind + 1], &options);
	check(net.finalize(NULL));
	check(coll.finalize(NULL));
	return 0;
}
