// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include <plan/cluster/hostlist.h>
#include <tools/operate/remote/client.h>
#include <tools/operate/remote/inventory.h>
#include <tools/operate/report.h>
#include <util/must.h>
#include <util/net/address.h>
#include <util/net/udp.h>

#include "finding.h"
#include "hosts.h"

#define TIMEOUT_MS 5000
#define DIFFERENCES_SHOWN 8

static bool is_host(const struct inventory_host *host)
{
	return json_object_get(json_object_get(host->node.status, "config"),
			       "host");
}

/* Adds this host, under the source address of its route to @peer. */
static void add_self(struct doctor *doctor, const struct ina_addr *peer)
{
	struct ina_addr self;

	if (ina_udp_route(peer, "", &self) > 0)
		inventory_add_host(&doctor->inventory, NULL, &self);
}

static void add_named(struct doctor *doctor, const char *name)
{
	struct cluster_node node = { .name = (char *)name };
	char error[PLAN_ERROR_BYTES];
	struct ina_addr addr;

	if (!ina_ip_parse(name, &addr) && remote_resolve(&node, &addr, error)) {
		add_finding(doctor, BROKEN, "%s has no address", name);
		set_cure(doctor, "correct --hosts, or give its address there");
		return;
	}
	if (doctor->host && !doctor->inventory.host_count)
		add_self(doctor, &addr);
	inventory_add_host(&doctor->inventory, name, &addr);
}

static void add_joined_hosts(struct doctor *doctor, const json_t *status)
{
	struct ina_addr addr;
	json_t *each;
	size_t i;

	json_array_foreach(json_object_get(status, "joiners"), i, each)
		if (doctor->inventory.host_count < INA_RANKS_MAX &&
		    ina_ip_parse(json_string_value(each) ?: "", &addr))
			inventory_add_host(&doctor->inventory, NULL, &addr);
}

static void report_no_reply(struct doctor *doctor, enum level level,
			    const struct inventory_node *node, u32 more)
{
	add_finding(doctor, level, "cannot ask %s%s: %s", node->name,
		    more ? " and others" : "", node->reason);
	set_cure(
		doctor,
		"run ina doctor there; it needs a running inad of this release, the same key_file and ports, and TCP port %u open",
		doctor->client.port);
}

/* Adds this host, and those that have joined its endpoints. */
static void find_hosts(struct doctor *doctor, const struct ina_addr *endpoint)
{
	struct inventory *inventory = &doctor->inventory;

	add_self(doctor, endpoint);
	inventory_describe(inventory, &doctor->client);
	for (u32 i = 0; i < inventory->endpoint_count; i++) {
		const struct inventory_endpoint *each =
			&inventory->endpoints[i];

		if (each->hosts && !each->node.status)
			report_no_reply(doctor, NOTE, &each->node, 0);
		else if (each->hosts)
			add_joined_hosts(doctor, each->node.status);
	}
}

/* A host's endpoint and above lines, in one line. The caller frees it. */
static char *lines_of(const struct inventory_host *host)
{
	const json_t *status = host->node.status;
	json_t *endpoints = json_object_get(status, "endpoints"), *each;
	char *text = NULL;
	size_t size, i;
	FILE *out = must(open_memstream(&text, &size));

	if (!json_array_size(endpoints))
		fputs("no endpoint", out);
	json_array_foreach(endpoints, i, each) {
		json_t *capacity = json_object_get(each, "capacity");

		fprintf(out, "%s%s", i ? ", " : "", text_at(each, "address"));
		if (json_is_number(capacity))
			fprintf(out, " capacity=%g",
				json_number_value(capacity));
	}
	json_array_foreach(json_object_get(status, "above"), i, each)
		fprintf(out, ", above %s", json_string_value(each) ?: "");
	fclose(out);
	return text;
}

/*
 * Whether two hosts have no endpoint in common, and only ones in the forwarding
 * path. That is normal in a tree, where each rack has its own switch.
 */
static bool in_other_racks(const struct inventory *inventory,
			   const struct inventory_host *a,
			   const struct inventory_host *b)
{
	for (u32 i = 0; i < inventory->endpoint_count; i++) {
		u32 listed = inventory_lists(a, i) + inventory_lists(b, i);

		if (listed == 2 || (listed && inventory->endpoints[i].capacity))
			return false;
	}
	return a->endpoints && b->endpoints;
}

static bool compare_lines(struct doctor *doctor, const struct inventory_host *a,
			  const struct inventory_host *b)
{
	char *own = lines_of(a), *other = lines_of(b);
	bool same = !strcmp(own, other) ||
		    in_other_racks(&doctor->inventory, a, b);

	if (!same) {
		add_finding(doctor, NOTE,
			    "the configs disagree: %s has %s, and %s has %s",
			    b->node.name, other, a->node.name, own);
		set_cure(
			doctor,
			"give both the same endpoint and above lines, and reload inad; a job merges only at endpoints that all its hosts list");
	}
	free(own);
	free(other);
	return same;
}

static const json_t *ports_of(const struct inventory_host *host)
{
	return json_object_get(json_object_get(host->node.status, "config"),
			       "ports");
}

/* Reports the first difference, and returns whether there is none. */
static bool compare(struct doctor *doctor, const struct inventory_host *a,
		    const struct inventory_host *b)
{
	const char *own = text_at(a->node.status, "version");
	const char *other = text_at(b->node.status, "version");

	if (strcmp(own, other)) {
		add_finding(doctor, NOTE, "%s runs inad %s, and %s runs %s",
			    b->node.name, other, a->node.name, own);
		set_cure(doctor, "install the same release, and restart inad");
		return false;
	}
	if (!json_equal(ports_of(a), ports_of(b))) {
		add_finding(doctor, NOTE,
			    "the configs disagree: %s has other ports than %s",
			    b->node.name, a->node.name);
		set_cure(doctor,
			 "give both the same ports line, and restart inad");
		return false;
	}
	return compare_lines(doctor, a, b);
}

static void compare_all(struct doctor *doctor)
{
	const struct inventory *inventory = &doctor->inventory;
	const struct inventory_host *first = NULL, *silent = NULL;
	u32 compared = 0, differing = 0, silent_count = 0;
	bool named = doctor->options->hosts;

	for (u32 i = 0; i < inventory->host_count; i++) {
		const struct inventory_host *host = &inventory->hosts[i];

		if (!host->node.status && named) {
			report_no_reply(doctor, BROKEN, &host->node, 0);
		} else if (!host->node.status) {
			silent = silent ?: host;
			silent_count++;
		} else if (!is_host(host) && named) {
			add_finding(doctor, NOTE, "%s has no [host] section",
				    host->node.name);
			set_cure(
				doctor,
				"if ranks run there, add one and restart inad");
		} else if (is_host(host) && differing < DIFFERENCES_SHOWN) {
			first = first ?: host;
			differing += !compare(doctor, first, host);
			compared++;
		}
	}
	/* Only a note: a host that once joined may have been retired. */
	if (silent)
		report_no_reply(doctor, NOTE, &silent->node, silent_count - 1);
	if (compared > 1 && !differing)
		add_finding(doctor, OK, "the configs of %u hosts agree",
			    compared);
}

void check_hosts(struct doctor *doctor)
{
	const struct doctor_options *options = doctor->options;
	json_t *endpoints = json_object_get(doctor->status, "endpoints");
	bool asked = options->hosts || options->measure_ms;
	char error[PLAN_ERROR_BYTES];
	struct ina_addr endpoint;
	bool has_endpoint = ina_ip_parse(
		text_at(json_array_get(endpoints, 0), "address"), &endpoint);

	/* After a known network fault, asking would only wait for the time-out. */
	if (!options->hosts &&
	    (!has_endpoint || (!asked && doctor->skip_remote)))
		return;
	if (remote_client_open(&doctor->client, NULL, 0, TIMEOUT_MS, error)) {
		add_finding(doctor, asked ? BROKEN : NOTE,
			    "other hosts are unchecked: %s", error);
		set_cure(doctor, "run ina doctor as root, where inad runs");
		return;
	}
	if (!options->hosts)
		find_hosts(doctor, &endpoint);
	for (u32 i = 0; options->hosts && i < options->hosts->count; i++)
		add_named(doctor, options->hosts->names[i]);
	inventory_describe(&doctor->inventory, &doctor->client);
	compare_all(doctor);
}
