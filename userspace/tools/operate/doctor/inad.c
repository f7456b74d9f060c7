// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <control/client.h>
#include <control/config/config.h>
#include <tools/operate/report.h>
#include <tools/operate/system.h>
#include <util/child.h>
#include <util/text.h>

#include "finding.h"
#include "inad.h"

/* Returns the path of inad's config, or NULL if there is none to check. */
static const char *config_file(const struct doctor *doctor)
{
	const char *own =
		text_at(json_object_get(doctor->status, "config"), "file");

	if (doctor->options->config_file)
		return doctor->options->config_file;
	if (*own == '/' && !access(own, F_OK))
		return own;
	/*
	 * The default file is not the config of an inad that uses another file
	 * or socket.
	 */
	if (*own || ina_getenv(INA_AGENT_VARIABLE) || access(CONFIG_PATH, F_OK))
		return NULL;
	return CONFIG_PATH;
}

static void check_running(struct doctor *doctor)
{
	const char *version = text_at(doctor->status, "version");
	bool current = !strcmp(version, INA_VERSION);

	add_finding(doctor, current ? OK : NOTE, "inad %s runs as %s%s%s",
		    version, doctor->host ? "host agent" : "",
		    doctor->host && doctor->merging ? " and " : "",
		    doctor->merging ? "switch" : "");
	if (!current)
		set_cure(doctor, "the tools are " INA_VERSION
				 ": systemctl restart inad");
}

void check_inad(struct doctor *doctor)
{
	if (doctor->status) {
		check_running(doctor);
	} else if (doctor->inad_errno == ENOENT && !config_file(doctor)) {
		add_finding(
			doctor, NOTE,
			"inad is not set up, so jobs have no fast path and no switch");
		set_cure(
			doctor,
			"write " CONFIG_PATH
			" as inad(8) shows, and start inad; in a container, mount the host's /run/ina");
	} else {
		add_finding(doctor, BROKEN, "%s", doctor->inad_error);
		set_cure(
			doctor,
			"systemctl restart inad, and read journalctl -u inad; if its config names another socket, set " INA_AGENT_VARIABLE);
	}
}

/*
 * Runs inad --check. Prefers the inad in this program's folder: it has our
 * version.
 */
static char *run_check(const char *file, int *status)
{
	/* Without /proc, ina_child_beside() would end the program. */
	char *beside = access("/proc/self/exe", F_OK) ?
			       NULL :
			       ina_child_beside("inad");
	char *const argv[] = { beside && !access(beside, X_OK) ? beside :
								 "inad",
			       "--check", "--config", (char *)file, NULL };
	char *text =
		ina_child_output(argv, STDERR_FILENO, PROGRAM_SECONDS, status);

	free(beside);
	return text;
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
		add_finding(doctor, NOTE, "%s is unchecked: cannot run inad",
			    file);
		set_cure(doctor, "put inad on the PATH");
		return;
	}
	complaint[strcspn(complaint, "\n")] = '\0';
	if (!status) {
		add_finding(doctor, OK, "%s is valid", file);
	} else if (geteuid() && strstr(complaint, strerror(EACCES))) {
		add_finding(
			doctor, NOTE,
			"%s is unchecked: it or its key is not readable by you",
			file);
		set_cure(doctor, "run ina doctor as root");
	} else {
		add_finding(doctor, BROKEN, "%s", complaint);
		set_cure(
			doctor,
			"fix that, then systemctl reload-or-restart inad; until then inad cannot start");
	}
	free(complaint);
}

static void check_fast_path(struct doctor *doctor)
{
	const char *reason = text_at(doctor->status, "no_fast_path");
	bool needed = fast_path_is_forced(doctor);

	if (fast_path_is(doctor, "auto")) {
		add_finding(
			doctor, OK, "fast_path = auto uses batched sockets%s%s",
			*reason ? ": " : ", and XDP only where that is faster",
			reason);
		return;
	}
	if (!*reason)
		return;
	add_finding(doctor, needed ? BROKEN : NOTE, "there is no fast path: %s",
		    reason);
	set_cure(
		doctor, "%s",
		needed ?
			"run inad as root on Linux 6.1 or later; journalctl -u inad has the kernel's message" :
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
		add_finding(
			doctor, OK,
			"the switch runs in userspace, with workers = %lld: %s",
			number_at(doctor->status, "workers"), no_switch);
	if (!*unpinned || !uses_xdp(doctor))
		return;
	add_finding(doctor, NOTE, "XDP will stop whenever inad does: %s",
		    unpinned);
	set_cure(
		doctor,
		"mount -t bpf bpf /sys/fs/bpf, or correct state_dir, and restart inad");
}
