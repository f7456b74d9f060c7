// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Whether a study is within the simulator's limits. */

#include <stdarg.h>

#include "check.h"

struct check {
	char *error;
	char where[STUDY_NAME_BYTES + 8];
};

/* Unless @holds, writes the error. Only the first one is kept. */
static void __attribute__((format(printf, 3, 4)))
require(struct check *check, bool holds, const char *format, ...)
{
	va_list args;
	int used;

	if (holds || check->error[0])
		return;
	used = snprintf(check->error, STUDY_ERROR_BYTES, "%s", check->where);
	va_start(args, format);
	vsnprintf(check->error + used, STUDY_ERROR_BYTES - used, format, args);
	va_end(args);
}

static void within(struct check *check, const char *name, double value,
		   double least, double most)
{
	require(check, value >= least && value <= most,
		"%s is %.12g, and must be from %.12g to %.12g", name, value,
		least, most);
}

static void check_time(struct check *check, const char *name, u64 time)
{
	require(check, time <= STUDY_TIME_MAX, "%s is longer than %llu s", name,
		STUDY_TIME_MAX / INA_MS / 1000);
}

static void check_rate(struct check *check, const char *name, double gbps)
{
	within(check, name, gbps, STUDY_GBPS_MIN, STUDY_GBPS_MAX);
}

u64 study_all_slots(const struct study_network *network)
{
	u64 switches = network->racks > 1 ? network->racks + 1 : 1;

	return network->slots * (network->one_armed ?: switches);
}

static void check_network(struct check *check, const struct study_network *net)
{
	within(check, "the number of racks", net->racks, 1, STUDY_RACKS_MAX);
	within(check, "the number of one-armed endpoints", net->one_armed, 0,
	       INA_ENDPOINTS_MAX);
	check_rate(check, "the link rate in Gbit/s", net->gbps);
	check_rate(check, "the uplink rate in Gbit/s",
		   net->uplink_gbps ?: net->gbps);
	check_rate(check, "the endpoints' rate in Gbit/s",
		   net->one_armed_gbps ?: net->gbps);
	within(check, "the share of an endpoint", net->one_armed_share, 0, 1);
	check_time(check, "the round trip", net->round_trip);
	require(check, net->round_trip >= 4, "the round trip is under 4 ns");
	within(check, "the share of packets lost", net->loss, 0, 0.5);
	within(check, "the queue", net->queue, 1, STUDY_QUEUE_MAX);
	within(check, "the ECN threshold", net->ecn_queue, 0, STUDY_QUEUE_MAX);
	within(check, "the number of slots", net->slots, 0, INA_SLOTS_MAX);
	within(check, "the number of slots in all endpoints",
	       study_all_slots(net), 0, STUDY_ALL_SLOTS_MAX);
	within(check, "the MTU", net->mtu, ina_overhead(true) + INA_PAYLOAD_MIN,
	       65535);
}

static void check_layers(struct check *check, const struct study_job *job)
{
	bool sends = false;

	within(check, "the number of layers", job->layers, 1, STUDY_LAYERS_MAX);
	for (u32 i = 0; i < job->layers && !check->error[0]; i++) {
		within(check, "a layer's size in bytes", job->layer[i].bytes, 0,
		       STUDY_LAYER_BYTES_MAX);
		check_time(check, "a forward pass", job->layer[i].forward);
		check_time(check, "a backward pass", job->layer[i].backward);
		sends |= job->layer[i].bytes > 0;
	}
	require(check, sends, "no layer has any bytes to send");
}

static void check_job(struct check *check, const struct study *study,
		      const struct study_job *job)
{
	within(check, "the number of workers", job->workers, 2, INA_RANKS_MAX);
	within(check, "the number of reducers", job->reducers, 0,
	       INA_RANKS_MAX - job->workers);
	within(check, "the number of lanes", job->lanes, 1, STUDY_LANES_MAX);
	within(check, "the number of iterations", job->iterations, 0,
	       STUDY_ITERATIONS_MAX);
	require(check, job->iterations || study->duration,
		"it never ends; give it iterations, or the study a duration");
	check_time(check, "the start", job->start);
	check_time(check, "the jitter", job->jitter);
	check_layers(check, job);
	if (job->priorities == STUDY_PRIORITY_FIXED)
		within(check, "the priority", job->priority, 1, 255);
	within(check, "the weight", job->tenancy.weight, 0, STUDY_WEIGHT_MAX);
	within(check, "the highest priority", job->tenancy.priority_max, 0,
	       255);
	within(check, "the number of stragglers", job->stragglers, 0,
	       STUDY_STRAGGLERS_MAX);
	for (u32 i = 0; i < job->stragglers && !check->error[0]; i++) {
		within(check, "a straggler's number", job->straggler[i].worker,
		       0, job->workers - 1);
		within(check, "a straggler's rate", job->straggler[i].rate,
		       1e-6, 1);
		check_time(check, "a straggler's delay",
			   job->straggler[i].delay);
	}
}

static void check_background(struct check *check,
			     const struct study_background *flow, u32 nodes)
{
	within(check, "its source", flow->from, 0, nodes - 1);
	within(check, "its destination", flow->to, 0, nodes - 1);
	require(check, flow->from != flow->to, "it goes from a host to itself");
	check_rate(check, "its rate in Gbit/s", flow->gbps);
	check_time(check, "its start", flow->start);
	check_time(check, "its stop", flow->stop);
}

bool study_check(const struct study *study, char error[STUDY_ERROR_BYTES])
{
	struct check check = { .error = error };
	u32 hosts = 0, flows = 0, lanes = 0;

	error[0] = 0;
	within(&check, "the policy", study->policy, 0, STUDY_POLICIES - 1);
	check_network(&check, &study->network);
#define CHECK(name, value, least, most, text) \
	within(&check, #name, study->tune.name, least, most);
	INA_TUNABLES(CHECK)
	check_time(&check, "the duration", study->duration);
	within(&check, "the number of jobs", study->jobs, 1, STUDY_JOBS_MAX);
	within(&check, "the number of background flows", study->backgrounds, 0,
	       STUDY_BACKGROUND_MAX);
	for (u32 i = 0; i < study->jobs && !error[0]; i++) {
		snprintf(check.where, sizeof(check.where),
			 "job %s: ", study->job[i].name);
		check_job(&check, study, &study->job[i]);
		hosts += study->job[i].workers + study->job[i].reducers;
		flows += (study->job[i].workers + study->job[i].reducers) *
			 study->job[i].lanes;
		lanes += study->job[i].lanes;
	}
	check.where[0] = 0;
	within(&check, "the number of hosts", hosts, 1, STUDY_HOSTS_MAX);
	within(&check, "the number of hosts times their lanes", flows, 1,
	       STUDY_HOSTS_MAX);
	within(&check, "the number of lanes in all jobs", lanes, 1,
	       STUDY_JOBS_MAX);
	strcpy(check.where, "background traffic: ");
	for (u32 i = 0; i < study->backgrounds && !error[0]; i++)
		check_background(&check, &study->background[i],
				 hosts + study->network.one_armed);
	return !error[0];
}
