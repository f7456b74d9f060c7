// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include <core/owner/spread/spread.h>
#include <tools/operate/remote/measure.h>
#include <tools/operate/report.h>
#include <util/display.h>
#include <util/net/address.h>

#include "finding.h"
#include "rates.h"

/*
 * Merging speeds up only jobs of GAINING_HOSTS or more. If fewer were measured,
 * the gain is predicted for a job of JOB_HOSTS such hosts.
 */
#define GAINING_HOSTS 3
#define JOB_HOSTS 8
/* The resolution with which the merged share is computed. */
#define ROWS 10000
/* A rate below this share of the expected one gets a note. */
#define LOW 0.6
#define WORTH_MERGING 1.05

static json_t *node_json(const struct inventory_node *node)
{
	return json_pack("{ss so}", "address", ina_ip_text(&node->addr), "gbps",
			 node->gbps ? json_real(node->gbps) : json_null());
}

/*
 * Returns the slowest host, which limits a job. @count gets how many were
 * measured.
 */
static const struct inventory_node *report_hosts(struct doctor *doctor,
						 u32 *count)
{
	const struct inventory_node *slowest = NULL, *fastest = NULL;
	json_t *list = json_array();

	for (u32 i = 0; i < doctor->inventory.host_count; i++) {
		const struct inventory_node *host =
			&doctor->inventory.hosts[i].node;

		json_array_append_new(list, node_json(host));
		if (!host->gbps && host->status && *host->reason) {
			add_finding(doctor, BROKEN, "%s carries nothing: %s",
				    host->name, host->reason);
			set_cure(doctor, "run ina doctor there");
		}
		if (!host->gbps)
			continue;
		slowest = !slowest || host->gbps < slowest->gbps ? host :
								   slowest;
		fastest = !fastest || host->gbps > fastest->gbps ? host :
								   fastest;
		++*count;
	}
	put(doctor->rates, "hosts", list);
	if (*count < 2)
		return slowest;
	add_finding(doctor, slowest->gbps < LOW * fastest->gbps ? NOTE : OK,
		    "%u hosts carry from %s Gbit/s each way (%s) to %s (%s)",
		    *count, ina_number_text(slowest->gbps, 3), slowest->name,
		    ina_number_text(fastest->gbps, 3), fastest->name);
	if (slowest->gbps < LOW * fastest->gbps)
		set_cure(
			doctor,
			"a job goes at its slowest host's pace; look at the link, the CPU load and the running jobs of %s",
			slowest->name);
	return slowest;
}

static void report_endpoint(struct doctor *doctor,
			    const struct inventory_endpoint *endpoint,
			    double link)
{
	const struct inventory_node *node = &endpoint->node;
	double links = link ? node->gbps / link : 0;
	bool overstated = endpoint->saturated &&
			  links < LOW * (endpoint->capacity ?: endpoint->hosts);

	if (endpoint->wrong) {
		add_finding(doctor, BROKEN, "%s returns wrong sums",
			    node->name);
		set_cure(doctor,
			 "stop its inad, and test that machine's memory");
	} else if (*node->reason) {
		add_finding(doctor, BROKEN, "%s returns no sums %s", node->name,
			    node->reason);
		set_cure(doctor, "run ina doctor on both");
	} else {
		add_finding(
			doctor, overstated ? NOTE : OK,
			"%s returns right sums to %u host%s, at %s%s Gbit/s in all, which is %.2f host links",
			node->name, endpoint->hosts,
			endpoint->hosts > 1 ? "s" : "",
			endpoint->saturated ? "" : "least ",
			ina_number_text(node->gbps, 3), links);
		if (overstated)
			set_cure(
				doctor,
				"the configs expect more; if it is one-armed, give it capacity=%s on every host; else look at its CPU load and its other jobs",
				ina_number_text(fmax(links, 0.001), 2));
	}
}

/* Returns what all endpoints carry together. */
static double report_endpoints(struct doctor *doctor)
{
	json_t *list = json_array();
	double link = 0, gbps = 0;

	for (u32 i = 0; i < doctor->inventory.host_count; i++)
		link = fmax(link, doctor->inventory.hosts[i].node.gbps);
	for (u32 i = 0; i < doctor->inventory.endpoint_count; i++) {
		const struct inventory_endpoint *each =
			&doctor->inventory.endpoints[i];
		json_t *entry;

		if (!each->hosts)
			continue;
		entry = node_json(&each->node);
		put(entry, "saturated", json_boolean(each->saturated));
		json_array_append_new(list, entry);
		report_endpoint(doctor, each, link);
		if (each->wrong || *each->node.reason)
			continue;
		/*
		 * An in-path endpoint gains a link with each host, so is no
		 * limit.
		 */
		gbps += each->capacity || each->saturated ? each->node.gbps :
							    INFINITY;
	}
	put(doctor->rates, "endpoints", list);
	return gbps;
}

/*
 * Predicts the speed-up over an allreduce without endpoints. A host's link
 * carries a merged byte once, and any other byte 2(n - 1)/n times.
 */
static void report_gain(struct doctor *doctor, u32 measured, double link,
			double links)
{
	u32 size = measured < GAINING_HOSTS ? JOB_HOSTS : measured;
	double merged = ina_spread_rows(size,
					fmin(links, size) * INA_CAPACITY_LINK,
					ROWS) /
			(double)ROWS;
	double ring = 2.0 * (size - 1) / size;
	double gain = ring / (merged + (1 - merged) * ring);
	double direct = link * doctor->inventory.payload_share / ring;

	json_object_update_new(doctor->rates,
			       json_pack("{si sf sf sf}", "job_hosts", size,
					 "gain", gain, "payload_gbps",
					 gain * direct, "direct_payload_gbps",
					 direct));
	add_finding(
		doctor, gain < WORTH_MERGING || measured < size ? NOTE : OK,
		"an allreduce on %u such hosts can expect %s Gbit/s of payload: %.2f times the %s without endpoints",
		size, ina_number_text(gain * direct, 3), gain,
		ina_number_text(direct, 3));
	if (measured < size)
		set_cure(
			doctor, "%s; name %d or more with --hosts",
			measured < 2 ?
				"one host cannot tell its own limit from an endpoint's" :
				"two hosts may not fill an endpoint",
			GAINING_HOSTS);
	else if (gain < WORTH_MERGING)
		set_cure(
			doctor,
			"add endpoints, or faster ones; the full gain of %.2f takes %u host links in all",
			ring, size);
}

void check_rates(struct doctor *doctor)
{
	const struct inventory_node *slowest;
	u32 measured = 0;
	double merging;

	if (!doctor->options->measure_ms)
		return;
	if (!doctor->inventory.host_count) {
		add_finding(doctor, BROKEN, "there is no host to measure from");
		set_cure(
			doctor,
			"run this as root on a host that has an endpoint, or name hosts with --hosts");
		return;
	}
	inventory_measure(&doctor->inventory, &doctor->client,
			  doctor->options->measure_ms);
	doctor->rates = json_object();
	slowest = report_hosts(doctor, &measured);
	merging = report_endpoints(doctor);
	if (slowest)
		report_gain(doctor, measured, slowest->gbps,
			    merging / slowest->gbps);
}
