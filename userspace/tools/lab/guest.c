// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finds a kernel that has ina.ko: the running one, or else a QEMU guest. */
#include <err.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <util/child.h>
#include <util/must.h>

#include "lab.h"
#include "process.h"

static bool socket_opens(void)
{
	int fd = socket(AF_INA, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	return fd >= 0 && !close(fd);
}

bool lab_module_usable(void)
{
	if (socket_opens())
		return true;
	return !geteuid() && !access("/proc/modules", F_OK) &&
	       process_succeeds((char *[]){ "modprobe", "-q", "ina", NULL }) &&
	       socket_opens();
}

void lab_rerun_in_guest(char **argv)
{
	/* The build leaves a link to its sources beside bin/. */
	char *script =
		realpath(ina_child_beside("../source/scripts/guest.sh"), NULL);
	char *build = realpath(ina_child_beside(".."), NULL);
	unsigned int count = 0;
	char **command;

	if (getenv("INA_GUEST"))
		errx(1,
		     "the guest has no AF_INA sockets: ina.ko is not loaded");
	if (!script || !build)
		errx(1,
		     "ina.ko cannot be loaded, and there is no scripts/guest.sh to boot a guest with; install the module, or run ina from its build folder");

	while (argv[count])
		count++;
	command = must_alloc(count + 5, sizeof(*command));
	command[0] = script;
	command[1] = "--";
	command[2] = realpath("/proc/self/exe", NULL);
	command[3] = "lab";
	for (unsigned int i = 0; i < count; i++)
		command[4 + i] = argv[i];
	setenv("INA_BUILD", build, 1);
	warnx("this kernel cannot load ina.ko; running the lab in a guest");
	process_exec(command);
}
