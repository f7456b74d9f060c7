// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <control/client.h>
#include <control/key.h>
#include <core/owner/spread/spread.h>
#include <util/child.h>
#include <util/clock.h>
#include <util/lines.h>
#include <util/must.h>
#include <util/net/address.h>
#include <util/net/lookup.h>
#include <util/text.h>

#include "setup.h"
#include "system.h"

#define CONFIG_BYTES_MAX 65536
#define START_WITHIN_MS 20000
#define POLL_GAP_US 20000

struct file {
	char *path;
	mode_t mode;
	size_t size;
	char data[2 * PATH_MAX];
	bool overwrites; /* a different file, which must be kept as FILE.old */
};

static bool same_host(const char *a, const char *b)
{
	struct ina_addr first, second;

	if (ina_ip_parse(a, &first) && ina_ip_parse(b, &second))
		return ina_ip_equal(&first, &second);
	return !strcasecmp(a, b);
}

static int check_input(const struct setup *setup, char *error)
{
	const char *capacity = setup->capacity;
	struct ina_addr addr;
	u32 number;

	if (*setup->folder != '/' || strlen(setup->folder) > PATH_MAX / 2 ||
	    strpbrk(setup->folder, "#\r\n"))
		return ina_explain(
			error, -EINVAL,
			"give --folder as an absolute path without # or a line break");
	if (capacity &&
	    (strlen(capacity) > 16 || strpbrk(capacity, " \r\n") ||
	     !ina_parse_thousandths(capacity, INA_CAPACITY_IN_PATH, &number)))
		return ina_explain(
			error, -EINVAL,
			"--capacity is \"%.64s\"; give host links from 0.001 to %d, like 1 or 2.5",
			capacity, INA_RANKS_MAX);
	for (u32 i = 0; i < setup->endpoints; i++) {
		const char *host = setup->endpoint[i];

		if (ina_ip_parse(host, &addr) ? !ina_ip_is_unicast(&addr) :
						!ina_lookup_name_valid(host))
			return ina_explain(
				error, -EINVAL,
				"--endpoint is \"%.64s\"; give a host name or a unicast address, with no port",
				host);
		for (u32 j = 0; j < i; j++)
			if (same_host(host, setup->endpoint[j]))
				return ina_explain(
					error, -EINVAL,
					"--endpoint %s is given twice", host);
	}
	return 0;
}

/* Reads as much of @path as fits. 0 or a negative errno. */
static int load(const char *path, struct file *file)
{
	bool named = strcmp(path, "-");
	FILE *in = named ? fopen(path, "re") : stdin;
	int err;

	if (!in)
		return -errno;
	file->size = fread(file->data, 1, sizeof(file->data), in);
	err = ferror(in) ? -errno : 0;
	if (named)
		fclose(in);
	return err;
}

static int load_key(const char *path, struct file *key, char *error)
{
	int err = load(path, key);

	if (err)
		return ina_explain(error, -EINVAL, "cannot read %.256s: %s",
				   path, strerror(-err));
	if (key->size < KEY_FILE_MIN || key->size > KEY_FILE_MAX)
		return ina_explain(
			error, -EINVAL,
			"%.256s is no key of %d to %d bytes; make one with: head -c 32 /dev/urandom",
			path, KEY_FILE_MIN, KEY_FILE_MAX);
	return 0;
}

/*
 * Every machine gets both roles, so the hosts' endpoint lines alone decide who
 * merges.
 */
static void make_config(const struct setup *setup, const char *key_path,
			struct file *config)
{
	char *at = config->data;

	at += sprintf(
		at,
		"# See inad(8). After a change: inad --check && systemctl reload inad\n"
		"version = 1\nkey_file = %s\n\n[host]\n",
		key_path);
	for (u32 i = 0; i < setup->endpoints; i++)
		at += sprintf(at, "endpoint = %s%s%s\n", setup->endpoint[i],
			      setup->capacity ? " capacity=" : "",
			      setup->capacity ?: "");
	at += sprintf(at,
		      "\n# Idle until hosts list this machine.\n[switch]\n");
	config->size = at - config->data;
}

static bool would_change(const struct file *file)
{
	struct file old = {};
	int err = load(file->path, &old);
	bool differs = old.size != file->size ||
		       memcmp(old.data, file->data, old.size);

	sodium_memzero(&old, sizeof(old));
	return err != -ENOENT && differs;
}

/* Whether the config at @path sets only what the installed sample does. */
static bool is_sample(const char *path, const char *key_path)
{
	char ignored[INA_ERROR_BYTES], *line, *name, *value;
	struct ina_lines lines;
	bool sample = !ina_lines_open(&lines, path, CONFIG_BYTES_MAX, ignored);

	while (sample && (line = ina_lines_next(&lines)))
		sample = !ina_split_setting(line, &name, &value, ignored) &&
			 (!name || !strcmp(name, "version") ||
			  !strcmp(name, "[host]") ||
			  (value && !strcmp(name, "key_file") &&
			   !strcmp(value, key_path)));
	ina_lines_close(&lines);
	return sample;
}

static int write_temporary(char *temporary, const struct file *file)
{
	int fd = mkostemp(temporary, O_CLOEXEC), err = 0;

	if (fd < 0)
		return -errno;
	errno = ENOSPC;
	if (write(fd, file->data, file->size) != (ssize_t)file->size ||
	    fchmod(fd, file->mode) || fsync(fd))
		err = -errno;
	close(fd);
	return err;
}

static int store(const struct file *file, char *error)
{
	char *temporary = must_format("%s.XXXXXX", file->path);
	char *old = must_format("%s.old", file->path);
	int err = write_temporary(temporary, file);

	if (!err && ((file->overwrites && rename(file->path, old)) ||
		     rename(temporary, file->path)))
		err = -errno;
	if (err) {
		unlink(temporary);
		ina_explain(error, err, "cannot write %.256s: %s%s", file->path,
			    strerror(-err),
			    err == -EACCES ? "; run this as root" : "");
	}
	free(temporary);
	free(old);
	return err;
}

static int store_both(const struct setup *setup, struct file *key,
		      struct file *config, char *error)
{
	if (access(setup->folder, W_OK))
		return ina_explain(
			error, -errno,
			"cannot write to %.256s: %s; install ina, and run this as root",
			setup->folder, strerror(errno));
	make_config(setup, key->path, config);
	key->overwrites = would_change(key);
	config->overwrites = would_change(config) &&
			     !is_sample(config->path, key->path);
	if ((key->overwrites || config->overwrites) && !setup->replace)
		return ina_explain(
			error, -EEXIST,
			"%.256s differs; --replace keeps it with .old added, and writes the new one",
			key->overwrites ? key->path : config->path);
	return store(key, error) ?: store(config, error);
}

int setup_write(const struct setup *setup, char error[INA_ERROR_BYTES])
{
	struct file key = { .mode = 0600 }, config = { .mode = 0644 };
	int err;

	key.path = must_format("%s/cluster.key", setup->folder);
	config.path = must_format("%s/inad.conf", setup->folder);
	err = check_input(setup, error)			     ?:
		      load_key(setup->key_file, &key, error) ?:
		      store_both(setup, &key, &config, error);
	sodium_memzero(key.data, sizeof(key.data));
	free(key.path);
	free(config.path);
	return err;
}

static bool systemctl(char *verb, char *error)
{
	char *const argv[] = { "systemctl", verb, "inad", NULL };
	int status = 1;
	char *output =
		ina_child_output(argv, STDERR_FILENO, PROGRAM_SECONDS, &status);

	if (status)
		ina_explain(
			error, 0,
			"the key and the config are written, but systemctl %s inad failed: %.300s",
			verb,
			output ? ina_trim(output) :
				 "it is missing, or did not end");
	free(output);
	return !status;
}

json_t *setup_start(char error[INA_ERROR_BYTES])
{
	char reason[INA_ERROR_BYTES];
	u64 deadline;

	if (!systemctl("enable", error) || !systemctl("restart", error))
		return NULL;
	deadline = ina_now_ms() + START_WITHIN_MS;
	do {
		json_t *status = inad_request(
			INA_AGENT_PATH, json_pack("{ss}", "command", "status"),
			reason);

		if (status)
			return status;
		usleep(POLL_GAP_US);
	} while (ina_now_ms() < deadline);
	ina_explain(error, 0, "%.400s; read journalctl -u inad", reason);
	return NULL;
}
