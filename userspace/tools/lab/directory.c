// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <util/must.h>

#include "directory.h"
#include "lab.h"
#include "process.h"

#define SYSFS LAB_DIR "/sys"

static void make_directory(const char *path)
{
	if (mkdir(path, 0755) || chmod(path, 0755))
		err(1, "cannot make %s", path);
}

static void mount_new(const char *type, const char *path, const char *options)
{
	if (mount("ina-lab", path, type, MS_NOSUID | MS_NODEV, options))
		err(1, "cannot mount %s on %s", type, path);
}

static int copy_symlink(const char *from, const char *to)
{
	char target[PATH_MAX] = "";

	if (readlink(from, target, sizeof(target) - 1) < 0)
		return -1;
	return symlink(target, to);
}

static int bind_entry(const char *from, const char *to)
{
	struct stat status;

	if (lstat(from, &status))
		return -1;
	if (S_ISLNK(status.st_mode))
		return copy_symlink(from, to);
	if (S_ISDIR(status.st_mode) ? mkdir(to, 0) : mknod(to, S_IFREG, 0))
		return -1;
	return mount(from, to, NULL, MS_BIND | MS_REC, NULL);
}

/*
 * Even an empty mount point in the machine's /run would outlive a killed lab. So
 * the lab mounts a /run of its own, and binds the machine's entries into it.
 */
static void replace_run(void)
{
	DIR *old = opendir("/run");
	struct dirent *entry;

	if (!old)
		err(1, "cannot read /run");
	mount_new("tmpfs", "/run", "mode=755");
	while ((entry = readdir(old))) {
		char *from = must_format("/proc/self/fd/%d/%s", dirfd(old),
					 entry->d_name);
		char *to = must_format("/run/%s", entry->d_name);

		if (access(to, F_OK) && strcmp(to, LAB_DIR) &&
		    bind_entry(from, to) && errno != ENOENT)
			err(1, "cannot show %s in the lab", to);
		free(from);
		free(to);
	}
	closedir(old);
}

void directory_mount(void)
{
	if (unshare(CLONE_NEWNS))
		err(1,
		    "needs root with CAP_SYS_ADMIN and CAP_NET_ADMIN, to make namespaces");
	if (mount(NULL, "/", NULL, MS_SLAVE | MS_REC, NULL))
		err(1, "cannot keep the lab's mounts to itself");
	replace_run();
	make_directory(LAB_DIR);
	make_directory(SYSFS);
	make_directory(LAB_DIR "/bpf");
	mount_new("bpf", LAB_DIR "/bpf", "mode=700");
}

FILE *directory_create(const char *node, const char *name, mode_t mode)
{
	char *path = must_format(LAB_DIR "/%s/%s", node, name);
	FILE *file = fopen(path, "we");

	if (!file || fchmod(fileno(file), mode))
		err(1, "cannot make %s", path);
	free(path);
	return file;
}

void directory_close(FILE *file)
{
	if (ferror(file) || fclose(file))
		err(1, "cannot write to " LAB_DIR);
}

void directory_add_node(const struct node *node)
{
	char *directory = must_format(LAB_DIR "/%s", node->name);
	char *state = must_format(LAB_DIR "/bpf/%s", node->name);
	char *net = must_format("%s/net", directory);
	char *held = must_format("/proc/%d/fd/%d", getpid(), node->netns);

	make_directory(directory);
	if (symlink(held, net))
		err(1, "cannot make %s", net);
	if (node->role != NODE_WIRE) {
		FILE *file = directory_create(node->name, "address", 0644);

		fprintf(file, "%s\n", node->address);
		directory_close(file);
		make_directory(state);
	}
	free(directory);
	free(state);
	free(net);
	free(held);
}

bool lab_inside(void)
{
	return !access(SYSFS, F_OK);
}

bool lab_has_node(const char *node)
{
	char *path = must_format(LAB_DIR "/%s/net", node);
	struct stat status;
	bool found = !strchr(node, '/') && !lstat(path, &status);

	free(path);
	return found;
}

/*
 * sysfs lists the interfaces of the namespace that mounted it. Replacing only
 * those parts keeps what is mounted under /sys, such as cgroups and tracefs.
 */
static void show_own_interfaces(void)
{
	if (unshare(CLONE_NEWNS))
		err(1, "cannot make a mount namespace");
	mount_new("sysfs", SYSFS, NULL);
	if (mount(SYSFS "/class/net", "/sys/class/net", NULL, MS_BIND, NULL) ||
	    mount(SYSFS "/devices/virtual/net", "/sys/devices/virtual/net",
		  NULL, MS_BIND, NULL) ||
	    umount2(SYSFS, MNT_DETACH))
		err(1, "cannot show a node's interfaces in /sys");
}

/* Only a lab with a launcher has a hostname file for its hosts. */
static void set_host_name(const char *node)
{
	char *path = must_format(LAB_DIR "/%s/hostname", node), name[16];
	FILE *file = fopen(path, "re");

	free(path);
	if (!file)
		return;
	if (!fgets(name, sizeof(name), file) || unshare(CLONE_NEWUTS) ||
	    sethostname(name, strcspn(name, "\n")))
		err(1, "cannot give %s its name", node);
	fclose(file);
}

void node_enter(const char *node)
{
	char *net = must_format(LAB_DIR "/%s/net", node);
	char *agent = must_format(LAB_DIR "/%s/inad.sock", node);
	int fd = open(net, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || setns(fd, CLONE_NEWNET))
		err(1, "cannot enter %s, which needs root", node);
	close(fd);
	show_own_interfaces();
	set_host_name(node);
	/* Even on a node without inad, or a rank would find the machine's own. */
	setenv("INA_AGENT", agent, 1);
	free(net);
	free(agent);
}

void lab_exec(const char *node, char **command)
{
	node_enter(node);
	process_exec(command);
}
