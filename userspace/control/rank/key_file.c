// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The file is in the user's home, which a cluster's hosts usually share. Where
 * there is no home, or nothing can be written to it, it is in /tmp: that serves
 * jobs on one host, as in a container.
 */
#include <core/blake2s.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "key_file.h"
#include "util/lines.h"
#include "util/text.h"

#define IN_HOME "/.config/ina/job-key"
#define IN_TMP "/tmp/ina-%u-job-key"
#define FILE_BYTES_MAX 4096
#define SECRET_CHARACTERS_MIN 16

/* Under sudo, HOME may be another user's. */
static bool path_in(const char *home, char path[PATH_MAX])
{
	struct stat status;

	return home && *home == '/' && !stat(home, &status) &&
	       S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
	       snprintf(path, PATH_MAX, "%s" IN_HOME, home) < PATH_MAX;
}

static bool path_in_home(char path[PATH_MAX])
{
	struct passwd user, *found = NULL;
	char strings[4096];

	if (path_in(ina_getenv("HOME"), path))
		return true;
	getpwuid_r(geteuid(), &user, strings, sizeof(strings), &found);
	return found && path_in(found->pw_dir, path);
}

static void make_folders(char *path)
{
	char *slash = path + strlen(path) - strlen(IN_HOME);

	while ((slash = strchr(slash + 1, '/'))) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
}

static int write_secret(int fd)
{
	u64 word[INA_KEY_BYTES / sizeof(u64)];

	if (getentropy(word, sizeof(word)) ||
	    dprintf(fd, "%016llx%016llx%016llx%016llx\n", word[0], word[1],
		    word[2], word[3]) < 0 ||
	    fsync(fd))
		return -errno;
	return 0;
}

/* link() replaces nothing and shows only a whole file, on NFS too. */
static int make_file(const char *path)
{
	char draft[PATH_MAX + sizeof(".XXXXXX")];
	int fd, err;

	snprintf(draft, sizeof(draft), "%s.XXXXXX", path);
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = write_secret(fd);
	close(fd);
	if (!err && link(draft, path) && errno != EEXIST)
		err = -errno;
	unlink(draft);
	return err;
}

/* Anyone may put a symbolic link in /tmp, so none is followed there. */
static int find_file(char path[PATH_MAX], struct stat *status)
{
	int err = -ENOENT;

	if (path_in_home(path)) {
		if (!stat(path, status))
			return 0;
		make_folders(path);
		err = make_file(path);
	}
	if (!err)
		return stat(path, status) ? -errno : 0;
	if (err == -EMFILE || err == -ENFILE)
		return err;
	snprintf(path, PATH_MAX, IN_TMP, geteuid());
	if (!lstat(path, status))
		return 0;
	return make_file(path) ?: lstat(path, status) ? -errno : 0;
}

static int check_file(const char *path, const struct stat *status, char *error)
{
	if (!S_ISREG(status->st_mode) || status->st_uid != geteuid())
		return ina_explain(
			error, -EACCES,
			"%.256s, which holds the key of jobs, is no plain file of this user's; have it removed, or set INA_KEY",
			path);
	if (status->st_mode & 0077)
		return ina_explain(
			error, -EACCES,
			"others have access to %.256s, which holds the key of jobs; remove it to get a new key, or chmod it to 600",
			path);
	return 0;
}

static int digest_file(const char *path, u8 secret[INA_KEY_BYTES], char *error)
{
	struct ina_blake2s hash;
	struct ina_lines lines;
	char reason[INA_ERROR_BYTES];
	int err = ina_lines_open(&lines, path, FILE_BYTES_MAX, reason);
	const char *line;

	if (err)
		ina_explain(error, err, "the key of jobs, %.256s: %s", path,
			    reason);
	ina_blake2s_start(&hash, INA_KEY_BYTES, NULL, 0);
	while (!err && (line = ina_lines_next(&lines)))
		ina_blake2s_add(&hash, line, strlen(line));
	ina_lines_close(&lines);
	if (!err && hash.total < SECRET_CHARACTERS_MIN)
		err = ina_explain(
			error, -EINVAL,
			"%.256s is too short for a key; remove it to get a new one",
			path);
	ina_blake2s_end(&hash, secret);
	return err;
}

int ina_key_file_read(u8 secret[INA_KEY_BYTES], char path[PATH_MAX],
		      char error[INA_ERROR_BYTES])
{
	struct stat status = {};
	int err = find_file(path, &status);

	if (err)
		return ina_explain(
			error, err,
			"cannot keep a key for jobs in the home folder, nor in %.256s: %s; give all ranks the same INA_KEY",
			path, strerror(-err));
	return check_file(path, &status, error) ?:
		       digest_file(path, secret, error);
}
