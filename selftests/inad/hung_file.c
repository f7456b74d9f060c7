// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <fcntl.h>
#include <linux/fuse.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "hung_file.h"

#define LIFE_SECONDS 60

static void reply(int device, const struct fuse_in_header *request, void *body,
		  size_t size)
{
	struct fuse_out_header head = { .len = sizeof(head) + size,
					.unique = request->unique };
	struct iovec iov[] = { { &head, sizeof(head) }, { body, size } };

	if (writev(device, iov, 2) < 0)
		_exit(1);
}

static _Noreturn void serve(int device)
{
	struct fuse_init_out init = { .major = FUSE_KERNEL_VERSION,
				      .minor = FUSE_KERNEL_MINOR_VERSION };
	struct fuse_open_out opened = {};
	struct fuse_in_header request[2 * FUSE_MIN_READ_BUFFER /
				      sizeof(struct fuse_in_header)];

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* A dying test hangs in its own flush until this server ends, so set an alarm. */
	signal(SIGALRM, SIG_DFL);
	alarm(LIFE_SECONDS);
	while (read(device, request, sizeof(request)) > 0) {
		if (request->opcode == FUSE_INIT)
			reply(device, request, &init, sizeof(init));
		if (request->opcode == FUSE_OPEN)
			reply(device, request, &opened, sizeof(opened));
	}
	_exit(0);
}

int hung_file_open(const char *path, pid_t *server)
{
	int device = open("/dev/fuse", O_RDWR | O_CLOEXEC), fd;
	char options[64];

	snprintf(options, sizeof(options),
		 "fd=%d,rootmode=100000,user_id=0,group_id=0", device);
	if (device < 0 || unshare(CLONE_NEWNS) ||
	    mount(NULL, "/", NULL, MS_PRIVATE | MS_REC, NULL) ||
	    mount("hung", path, "fuse", 0, options))
		return -1;
	*server = fork();
	if (!*server)
		serve(device);
	close(device);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	umount2(path, MNT_DETACH);
	return fd;
}
