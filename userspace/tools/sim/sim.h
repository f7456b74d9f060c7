/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A packet-level simulator that drives the protocol core. All randomness comes
 * from the seed, so a run can be repeated exactly. A simulation belongs to one
 * thread and takes no lock. Each folder uses only those listed before it:
 *
 *	config/		what to simulate
 *	net/		time, links and faults
 *	cluster/	switch endpoints, and what inad would set up
 *	verify/		hosts with real payloads, whose results are checked
 *	study/		training jobs without payloads, whose speed is measured
 *	front/		the files and reports of "ina sim"
 *
 * This header runs a scenario on verify/'s hosts. survivors.h is a separate
 * small simulator of rank failures.
 *
 * Of libina it uses only lib/math, which defines the checksum and the float sums
 * that the core declares.
 *
 * May use: tools/sim.
 */
#ifndef INA_SIM_SIM_H
#define INA_SIM_SIM_H

#include <tools/sim/cluster/build.h>
#include <tools/sim/cluster/endpoint.h>
#include <tools/sim/net/network.h>
#include <tools/sim/verify/host.h>

/* Hosts are numbered from 0, job by job, and endpoints follow them. */
struct sim_outcome {
	struct ina_info info;
	struct ina_fault fault;
	char error[INA_ERROR_BYTES];
	u32 received, wrong; /* messages */
	u64 opened_at, received_at;
	u64 payload_sent, payload_received; /* bytes on the host's link */
	u32 most_slots; /* that its job held at once in one endpoint */
	bool finished;
};

/**
 * sim_new() - set up a scenario
 * @scenario: copied
 *
 * Return: the simulation, for sim_free(). The program ends if memory runs out.
 */
struct sim *sim_new(const struct sim_scenario *scenario);

void sim_free(struct sim *sim);

/**
 * sim_run() - run events until all live hosts have finished
 * @sim: the simulation
 * @span: the most simulated time to run for, in ns
 *
 * Return: true if they have.
 */
bool sim_run(struct sim *sim, u64 span);

/**
 * sim_outcome() - report how a host has done so far
 * @sim: the simulation
 * @host: its node
 * @outcome: gets the report
 */
void sim_outcome(struct sim *sim, u32 host, struct sim_outcome *outcome);

#endif /* INA_SIM_SIM_H */
