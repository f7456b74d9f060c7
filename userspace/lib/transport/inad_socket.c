// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "control/rank/agent_abi.h"
#include "inad_socket.h"
#include "util/process.h"
#include "util/text.h"

const char *ina_inad_path(void)
{
	return ina_getenv(INA_AGENT_VARIABLE) ?: INA_AGENT_PATH;
}

int ina_inad_connect(const char *path, pid_t *pid)
{
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(struct ucred);
	struct ucred inad = {};
	int fd, err;

	if (strlen(path) >= sizeof(name.sun_path))
		return -ENAMETOOLONG;
	memcpy(name.sun_path, path, strlen(path));
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return -errno;
	if (connect(fd, (struct sockaddr *)&name, sizeof(name))) {
		err = -errno;
		close(fd);
		return err;
	}
	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &inad, &size);
	if (pid)
		*pid = inad.pid;
	return fd;
}

bool ina_inad_is_stopped(pid_t pid)
{
	struct ina_process inad;

	return pid && ina_process_read(pid, &inad) && inad.stopped;
}
