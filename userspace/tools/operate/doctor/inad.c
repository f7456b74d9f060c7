// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* inad, its config, and what it gets through to the switch endpoints. */
#include <unistd.h>

#include <control/client.h>
#include <control/config/config.h>

#include "doctor.h"

/* NULL if there is none to check. */
static const char *config_file(const struct doctor *doctor)
{
	const char *own =
		text_at(json_object_get(doctor->status, "config"), "file");

	if (doctor->options->config_file)
		return doctor->options->config_file;
	if (*own == '/' && !access(own, F_OK))
		return own;
	/* The usual file says nothing of an inad that is reached elsewhere. */
	if (*own || ina_getenv(INA_AGENT_VARIABLE) || access(CONFIG_PATH, F_OK))
		return NULL;
	return CONFIG_PATH;
}

static void check_running(struct doctor *doctor)
{
	const char *version = text_at(doctor->status, "version");
	bool current = !strcmp(version, INA_VERSION);

	found(doctor, current ? OK : NOTE, "inad %s runs as %s%s%s", version,
	      doctor->host ? "host agent" : "",
	      doctor->host && doctor->merging ? " and " : "",
	      doctor->merging ? "switch" : "");
	if (!current)
		cure(doctor,
		     "the tools are " INA_VERSION ": systemctl restart inad");
}

void check_inad(struct doctor *doctor)
{
	if (doctor->status) {
		check_running(doctor);
	} else if (doctor->inad_errno == ENOENT && !config_file(doctor)) {
		found(doctor, NOTE,
		      "inad is not set up, so jobs have no fast path and no switch");
		cure(doctor,
		     "write " CONFIG_PATH
		     " as inad(8) shows, and start inad; in a container, mount the host's /run/ina");
	} else {
		found(doctor, BROKEN, "%s", doctor->inad_error);
		cure(doctor,
		     "systemctl restart inad, and read journalctl -u inad; if its config names another socket, set " INA_AGENT_VARIABLE);
	}
}

/* The inad beside this program is the one of its version. */
static char *run_check(const char *file, int *status)
{
	char self[PATH_MAX] = "",
	     *argv[] = { self, "--check", "--config", (char *)file, NULL };

	if (readlink("/proc/self/exe", self, sizeof(self) - 2) > 0)
		self[strlen(self)] = 'd';
	if (access(self, X_OK))
		argv[0] = "inad";
	return program_output(argv, STDERR_FILENO, status);
}

void check_config(struct doctor *doctor)
{
	const char *file = config_file(doctor);
	char *complaint;
	int status = 0;

	if (!file)
		return;
	complaint = run_check(file, &status);
	if (!complaint) {
		found(doctor, NOTE, "%s is unchecked: cannot run inad", file);
		cure(doctor, "put inad on the PATH");
		return;
	}
	complaint[strcspn(complaint, "\n")] = '\0';
	if (!status) {
		found(doctor, OK, "%s is valid", file);
	} else if (geteuid() && strstr(complaint, strerror(EACCES))) {
		found(doctor, NOTE,
		      "%s is unchecked: it or its key is closed to you", file);
		cure(doctor, "run ina doctor as root");
	} else {
		found(doctor, BROKEN, "%s", complaint);
		cure(doctor,
		     "mend that, then systemctl reload-or-restart inad; until then inad cannot start");
	}
	free(complaint);
}

bool fast_path_is(const struct doctor *doctor, const char *mode)
{
	return !strcmp(text_at(doctor->host, "fast_path_mode"), mode);
}

bool fast_path_is_forced(const struct doctor *doctor)
{
	return fast_path_is(doctor, "on") || fast_path_is(doctor, "generic");
}

static void check_fast_path(struct doctor *doctor)
{
	const char *reason = text_at(doctor->status, "no_fast_path");
	bool needed = fast_path_is_forced(doctor);

	if (fast_path_is(doctor, "auto")) {
		found(doctor, OK, "fast_path = auto uses batched sockets%s%s",
		      *reason ? ": " : ", and XDP only where that is faster",
		      reason);
		return;
	}
	if (!*reason)
		return;
	found(doctor, needed ? BROKEN : NOTE, "there is no fast path: %s",
	      reason);
	cure(doctor, "%s",
	     needed ?
		     "run inad as root on Linux 6.1 or later; journalctl -u inad has the kernel's words" :
		     "to use XDP, change that in inad's config and restart inad");
}

static bool uses_xdp(const struct doctor *doctor)
{
	return (doctor->host && !*text_at(doctor->status, "no_fast_path")) ||
	       (doctor->merging && !*text_at(doctor->status, "no_xdp_switch"));
}

void check_xdp(struct doctor *doctor)
{
	const char *unpinned = text_at(doctor->status, "not_pinned");
	const char *no_switch = text_at(doctor->status, "no_xdp_switch");

	check_fast_path(doctor);
	if (*no_switch)
		found(doctor, OK,
		      "the switch runs in userspace, with workers = %lld: %s",
		      number_at(doctor->status, "workers"), no_switch);
	if (!*unpinned || !uses_xdp(doctor))
		return;
	found(doctor, NOTE, "XDP will stop whenever inad does: %s", unpinned);
	cure(doctor,
	     "mount -t bpf bpf /sys/fs/bpf, or mend state_dir, and restart inad");
}

static void explain_no_join(struct doctor *doctor, const char *address,
			    const char *reason)
{
	found(doctor, BROKEN, "%s accepts no join: %s", address, reason);
	if (strstr(reason, "key"))
		cure(doctor,
		     "copy the same key_file to this machine and %s, and reload inad on both",
		     address);
	else if (strstr(reason, "another version"))
		cure(doctor,
		     "install the same release of ina here and on %s, and restart inad",
		     address);
	else
		cure(doctor,
		     "run ina doctor on %s; it needs a running inad of this release with a [switch] section, a route, and UDP port %u open both ways",
		     address, doctor->first_port + INA_PORT_JOIN);
}

static void explain_probe(struct doctor *doctor, const char *address,
			  const json_t *probe)
{
	json_int_t mtu = number_at(probe, "mtu");

	if (flag_at(probe, "full")) {
		found(doctor, OK,
		      "%s accepts joins, and returns full fragments of %lld bytes at MTU %lld",
		      address, number_at(probe, "payload_bytes"), mtu);
	} else if (mtu && !number_at(probe, "payload_bytes")) {
		found(doctor, BROKEN,
		      "the MTU to %s is %lld, too small for ina", address, mtu);
		cure(doctor, "raise it to 576 or more");
	} else if (!flag_at(probe, "joined")) {
		explain_no_join(doctor, address, text_at(probe, "reason"));
	} else if (flag_at(probe, "small")) {
		found(doctor, BROKEN,
		      "%s returns small packets but not full ones: the path's MTU is below this host's %lld",
		      address, mtu);
		cure(doctor,
		     "give every link on the way one MTU; until then, start jobs with INA_MTU set to the smallest");
	} else {
		found(doctor, BROKEN,
		      "%s accepts joins but returns no data: %s", address,
		      text_at(probe, "reason"));
		cure(doctor,
		     "open the UDP ports %u-%u both ways, here, there and between",
		     doctor->first_port, doctor->last_port);
	}
}

static void explain_lost_xdp(struct doctor *doctor, const char *address)
{
	found(doctor, BROKEN,
	      "the frames that XDP sends on %s do not reach this machine, so its workers merge instead",
	      address);
	cure(doctor,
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
		found(doctor, BROKEN, "cannot try %s: %s", address, error);
		cure(doctor, "read journalctl -u inad");
	}
	doctor->cut_off |= !flag_at(probe, "full");
	json_decref(probe);
}

static void check_name(struct doctor *doctor, const json_t *name)
{
	if (!*text_at(name, "reason"))
		return;
	found(doctor, BROKEN, "inad cannot resolve endpoint %s: %s",
	      text_at(name, "name"), text_at(name, "reason"));
	cure(doctor,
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
	found(doctor, NOTE,
	      "there is no switch endpoint, so nothing is merged");
	cure(doctor, "add endpoint = ADDRESS under [host], and reload inad");
}
