// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina bench */
#include <dirent.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include <control/info.h>
#include <tools/bench/sweep.h>
#include <tools/console/print.h>
#include <util/net/address.h>

#include "rank.h"

static void check(struct ina_comm *comm, int error)
{
	if (!error)
		return;
	warnx("%s", ina_last_error(comm));
	ina_destroy(comm);
	exit(1);
}

static void allreduce(void *comm, const void *send, void *recv,
		      const struct bench_case *what)
{
	check(comm, ina_allreduce(comm, send, recv, what->count, what->type,
				  what->op));
}

static void broadcast(void *comm, void *buffer, const struct bench_case *what)
{
	check(comm,
	      ina_broadcast(comm, buffer,
			    what->count * bench_types[what->type].size, 0));
}

static void reduce(void *comm, const void *send, void *recv,
		   const struct bench_case *what)
{
	check(comm, ina_reduce(comm, send, recv, what->count, what->type,
			       what->op, 0));
}

/* The module owns the flow if libina opened one of its sockets. */
static const char *owner(void)
{
	DIR *files = opendir("/proc/self/fd");
	socklen_t size = sizeof(int);
	struct dirent *file;
	int family = 0;

	if (!files)
		return "unknown";
	while (family != AF_INA && (file = readdir(files)))
		getsockopt(atoi(file->d_name), SOL_SOCKET, SO_DOMAIN, &family,
			   &size);
	closedir(files);
	return family == AF_INA ? "module" : "user";
}

static void describe_flow(json_t *report, const struct ina_comm *comm)
{
	json_t *endpoints = json_array();
	struct ina_info info;

	if (ina_get_info(comm, &info, sizeof(info)))
		errx(1, "%s", ina_last_error(comm));
	for (unsigned int i = 0; i < info.endpoints; i++)
		json_array_append_new(
			endpoints,
			json_pack("{so sb}", "address",
				  json_string(ina_addr_text(&info.endpoint[i])),
				  "up", info.endpoints_up >> i & 1));
	json_object_set_new(report, "owner", json_string(owner()));
	json_object_set_new(report, "fast_path",
			    json_boolean(info.flags & INA_INFO_FAST_PATH));
	json_object_set_new(report, "endpoints", endpoints);
	json_object_set_new(report, "counters",
			    counters_to_json(&info.counters));
}

int bench_main(int argc, char **argv)
{
	struct bench_peer peer = {
		.allreduce = allreduce,
		.broadcast = broadcast,
		.reduce = reduce,
	};
	struct ina_comm *comm;
	struct sweep sweep;
	json_t *report;
	int status;

	sweep_read_options(&sweep, argc, argv);
	if (ina_init(&comm))
		errx(1, "%s", ina_last_error(NULL));
	if (ina_set_priority(comm, sweep.priority) ||
	    ina_set_precision(comm, sweep.precision))
		errx(1, "%s", ina_last_error(comm));
	peer.rank = ina_rank(comm);
	peer.size = ina_size(comm);
	peer.library = comm;
	peer.precision = sweep.precision;
	peer.fixed = !strcmp(getenv("INA_FLOATS") ?: "", "fixed");

	report = json_object();
	status = sweep_run(&sweep, &peer, report);
	if (sweep.json && !peer.rank) {
		json_object_set_new(report, "precision",
				    sweep.precision ?
					    json_integer(sweep.precision) :
					    json_null());
		describe_flow(report, comm);
		cli_print_json(report);
	} else {
		json_decref(report);
	}
	ina_destroy(comm);
	return status;
}
