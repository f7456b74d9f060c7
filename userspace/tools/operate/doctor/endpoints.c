// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <string.h>

#include <control/client.h>
#include <core/tunables.h>
#include <tools/operate/report.h>

#include "endpoints.h"
#include "finding.h"

static void explain_no_join(struct doctor *doctor, const char *address,
			    const char *reason)
{
	add_finding(doctor, BROKEN, "%s accepts no join: %s", address, reason);
	if (strstr(reason, "key"))
		set_cure(
			doctor,
			"copy the same key_file to this machine and %s, and reload inad on both",
			address);
	else if (strstr(reason, "another version"))
		set_cure(
			doctor,
			"install the same release of ina here and on %s, and restart inad",
			address);
	else
		set_cure(
			doctor,
			"run ina doctor on %s; it needs a running inad of this release with a [switch] section, a route, and UDP port %u open both ways",
			address, doctor->first_port + INA_PORT_JOIN);
}

static void explain_probe(struct doctor *doctor, const char *address,
			  const json_t *probe)
{
	json_int_t mtu = number_at(probe, "mtu");

	if (flag_at(probe, "full")) {
		add_finding(
			doctor, OK,
			"%s accepts joins, and returns full fragments of %lld bytes at MTU %lld",
			address, number_at(probe, "payload_bytes"), mtu);
	} else if (mtu && !number_at(probe, "payload_bytes")) {
		add_finding(doctor, BROKEN,
			    "the MTU to %s is %lld, too small for ina", address,
			    mtu);
		set_cure(doctor, "raise it to 576 or more");
	} else if (!flag_at(probe, "joined")) {
		explain_no_join(doctor, address, text_at(probe, "reason"));
	} else if (flag_at(probe, "small")) {
		add_finding(
			doctor, BROKEN,
			"%s returns small packets but not full ones: the path's MTU is below this host's %lld",
			address, mtu);
		set_cure(
			doctor,
			"give every link on the way one MTU; until then, start jobs with INA_MTU set to the smallest");
	} else {
		add_finding(doctor, BROKEN,
			    "%s accepts joins but returns no data: %s", address,
			    text_at(probe, "reason"));
		set_cure(
			doctor,
			"open the UDP ports %u-%u both ways, here, there and between",
			doctor->first_port, doctor->last_port);
	}
}

static void explain_lost_xdp(struct doctor *doctor, const char *address)
{
	add_finding(
		doctor, BROKEN,
		"the frames that XDP sends on %s do not reach this machine, so its workers merge instead",
		address);
	set_cure(
		doctor,
		"run ina doctor there; a veth takes XDP's frames only with GRO on (ethtool -K) or an XDP program");
}

static void check_endpoint(struct doctor *doctor, const json_t *endpoint)
{
	const char *address = text_at(endpoint, "address");
	char error[INA_ERROR_BYTES];
	json_t *probe = inad_request(NULL,
				     json_pack("{ss ss}", "command", "probe",
					       "endpoint", address),
				     error);

	if (probe) {
		explain_probe(doctor, address, probe);
		if (flag_at(probe, "xdp_lost"))
			explain_lost_xdp(doctor, address);
	} else {
		add_finding(doctor, BROKEN, "cannot try %s: %s", address,
			    error);
		set_cure(doctor, "read journalctl -u inad");
	}
	doctor->skip_remote |= !flag_at(probe, "full");
	json_decref(probe);
}

static void check_name(struct doctor *doctor, const json_t *name)
{
	if (!*text_at(name, "reason"))
		return;
	add_finding(doctor, BROKEN, "inad cannot resolve endpoint %s: %s",
		    text_at(name, "name"), text_at(name, "reason"));
	set_cure(
		doctor,
		"give that name the endpoints' addresses in DNS or /etc/hosts; inad needs no reload");
}

void check_endpoints(struct doctor *doctor)
{
	json_t *endpoints = json_object_get(doctor->status, "endpoints"), *each;
	json_t *parent = json_object_get(doctor->status, "parent");
	json_t *names = json_object_get(doctor->status, "names");
	size_t i;

	json_array_foreach(names, i, each)
		check_name(doctor, each);
	json_array_foreach(endpoints, i, each)
		check_endpoint(doctor, each);
	if (json_is_object(parent))
		check_endpoint(doctor, parent);
	if (!doctor->host || json_array_size(endpoints) ||
	    json_array_size(names))
		return;
	add_finding(doctor, NOTE,
		    "there is no switch endpoint, so nothing is merged");
	set_cure(doctor,
		 "add endpoint = ADDRESS under [host], and reload inad");
}
