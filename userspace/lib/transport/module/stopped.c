// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "control/agent_abi.h"
#include "stopped.h"
#include "util/process.h"
#include "util/text.h"

pid_t ina_stopped_inad(void)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK,
			0);
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(struct ucred);
	struct ina_process process;
	struct ucred inad = {};

	if (fd < 0)
		return 0;
	snprintf(name.sun_path, sizeof(name.sun_path), "%s",
		 ina_getenv(INA_AGENT_VARIABLE) ?: INA_AGENT_PATH);
	if (!connect(fd, (struct sockaddr *)&name, sizeof(name)))
		getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &inad, &size);
	close(fd);
	if (inad.pid && ina_process_read(inad.pid, &process) && process.stopped)
		return inad.pid;
	return 0;
}
