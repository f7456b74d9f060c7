// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <tools/operate/local/tunables.h>
#include <tools/operate/system.h>
#include <util/child.h>

#include "finding.h"
#include "kernel.h"

#define RELEASE(major, minor) ((major) * 1000 + (minor))
#define TESTED_SINCE RELEASE(6, 1)

#define MODULES "/lib/modules/"
#define SECURE_BOOT \
	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define DKMS_KEY "/var/lib/dkms/mok.pub"

static struct utsname machine;

static unsigned long release(void)
{
	unsigned long major;
	char *end;

	uname(&machine);
	major = strtoul(machine.release, &end, 10);
	return RELEASE(major, *end ? strtoul(end + 1, NULL, 10) : 0);
}

void check_kernel(struct doctor *doctor)
{
	if (release() >= TESTED_SINCE) {
		add_finding(doctor, OK, "Linux %s is new enough for every part",
			    machine.release);
		return;
	}
	/* Only a note, because distributions backport features. */
	add_finding(
		doctor, NOTE,
		"Linux %s is older than the tested ones; the module and XDP need 6.1's networking, which RHEL 9 has too",
		machine.release);
	set_cure(doctor, "if either does not load, run Linux 6.1 or later");
}

static bool exists(const char *pattern)
{
	glob_t paths;
	bool any = !glob(pattern, GLOB_NOSORT, NULL, &paths);

	globfree(&paths);
	return any;
}

/* The EFI variable has four bytes of attributes, and then its value. */
static bool secure_boot(void)
{
	FILE *file = fopen(SECURE_BOOT, "re");
	u8 bytes[5] = {};
	bool on = file && fread(bytes, sizeof(bytes), 1, file) && bytes[4];

	if (file)
		fclose(file);
	return on;
}

/* Names the mechanism that requires signed modules, or returns NULL. */
static const char *signature_enforcer(void)
{
	const char *lockdown = "/sys/kernel/security/lockdown";

	if (file_has(lockdown, "[integrity]") ||
	    file_has(lockdown, "[confidentiality]"))
		return secure_boot() ? "Secure Boot" : "kernel lockdown";
	if (file_has("/sys/module/module/parameters/sig_enforce", "Y"))
		return "module.sig_enforce";
	/* Secure Boot implies lockdown, unless the kernel reports "[none]". */
	return secure_boot() && !file_has(lockdown, "[none]") ? "Secure Boot" :
								NULL;
}

/*
 * Returns true if it reports that the signature may keep the module from
 * loading.
 */
static bool check_signature(struct doctor *doctor, const char *enforcer)
{
	int status = 1;
	char *signer = ina_child_output(
		(char *[]){ "modinfo", "-F", "signer", "ina", NULL },
		STDOUT_FILENO, PROGRAM_SECONDS, &status);
	size_t before = json_array_size(doctor->findings);

	if (signer)
		signer[strcspn(signer, "\n")] = '\0';
	if (signer && !status && !*signer) {
		add_finding(
			doctor, BROKEN,
			"ina.ko is installed but unsigned, so %s refuses it",
			enforcer);
		set_cure(
			doctor,
			"rebuild it with DKMS 3 or later, which signs; then mokutil --import " DKMS_KEY
			", and confirm at the next boot");
	} else if (!signer || status || !file_has("/proc/keys", signer)) {
		/* Only root sees the kernel's own keys. */
		bool sure = signer && !status && !geteuid();

		add_finding(
			doctor, sure ? BROKEN : NOTE,
			"ina.ko is installed, but %s admits only trusted signers, and its signer%s%s %s",
			enforcer, sure ? " " : "", sure ? signer : "",
			sure ? "is not one" : "could not be checked");
		set_cure(doctor, "mokutil --import " DKMS_KEY
				 ", and confirm at the next boot");
	}
	free(signer);
	return json_array_size(doctor->findings) > before;
}

static void check_installed(struct doctor *doctor)
{
	const char *enforcer = signature_enforcer();

	if (enforcer && check_signature(doctor, enforcer))
		return;
	if (file_has("/proc/sys/kernel/modules_disabled", "1")) {
		add_finding(
			doctor, BROKEN,
			"ina.ko is installed, but kernel.modules_disabled forbids loading it");
		set_cure(doctor, "name ina in /etc/modules-load.d, and reboot");
		return;
	}
	add_finding(
		doctor, NOTE,
		"ina.ko is installed but not loaded, so jobs use libina's engine");
	set_cure(doctor, "modprobe ina");
}

static void check_not_built(struct doctor *doctor)
{
	char build[sizeof(MODULES) + sizeof(machine.release) + 16];

	snprintf(build, sizeof(build), MODULES "%s/build", machine.release);
	if (access(build, F_OK)) {
		add_finding(
			doctor, BROKEN,
			"DKMS cannot build ina.ko: the headers of Linux %s are missing",
			machine.release);
		set_cure(doctor, "apt install linux-headers-%s",
			 machine.release);
		return;
	}
	add_finding(doctor, BROKEN, "DKMS has not built ina.ko for Linux %s",
		    machine.release);
	set_cure(
		doctor,
		"dkms autoinstall; if that fails, read make.log under /var/lib/dkms/ina");
}

static void check_loaded(struct doctor *doctor)
{
	char error[INA_ERROR_BYTES], version[64];
	struct ina_tunables tune;

	if (file_line("/sys/module/ina/version", version, sizeof(version)) &&
	    strcmp(version, INA_VERSION)) {
		add_finding(
			doctor, NOTE,
			"ina.ko %s is loaded, and the tools are " INA_VERSION,
			version);
		set_cure(doctor,
			 "between jobs: modprobe -r ina && modprobe ina");
	} else {
		add_finding(doctor, OK, "ina.ko is loaded");
	}
	if (!doctor->host || tunables_load(&tune, error) ||
	    (tune.port_min == doctor->first_port &&
	     tune.port_max == doctor->last_port))
		return;
	add_finding(
		doctor, NOTE,
		"ranks take the ports %u-%u, but inad's are %u-%u; only those are checked",
		tune.port_min, tune.port_max, doctor->first_port,
		doctor->last_port);
	set_cure(doctor, "ina tune port_min=%u port_max=%u", doctor->first_port,
		 doctor->last_port);
}

void check_module(struct doctor *doctor)
{
	char index[sizeof(MODULES) + sizeof(machine.release) + 16];
	bool new_enough = release() >= TESTED_SINCE;

	snprintf(index, sizeof(index), MODULES "%s/modules.dep",
		 machine.release);
	if (!access(MODULE_SYSFS, F_OK)) {
		check_loaded(doctor);
	} else if (doctor->merging && !doctor->host) {
		add_finding(doctor, OK, "a switch needs no module");
	} else if (access("/proc/modules", F_OK) || !new_enough) {
		add_finding(
			doctor, NOTE,
			"this kernel cannot load ina.ko, so jobs use libina's engine");
		set_cure(
			doctor,
			"for AF_INA sockets, run Linux 6.1 or later with CONFIG_MODULES");
	} else if (file_has(index, "/ina.ko")) {
		check_installed(doctor);
	} else if (exists("/usr/src/ina-*/dkms.conf")) {
		check_not_built(doctor);
	} else {
		add_finding(
			doctor, NOTE,
			"ina.ko is not installed, so jobs use libina's engine");
		set_cure(doctor, "for AF_INA sockets, install ina-dkms");
	}
}
