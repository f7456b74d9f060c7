// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include <util/text.h>

#include "key.h"

#define bad(...) ina_explain(error, -EINVAL, __VA_ARGS__)

static int hash_file(const char *what, const char *path, int fd, u8 *key,
		     char *error)
{
	u8 bytes[KEY_FILE_MAX + 1];
	struct stat status;
	ssize_t size;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return bad("%s %s is not a regular file", what, path);
	if (status.st_mode & 0027)
		return bad(
			"%s %s is open to other users (mode %03o); run chmod 600 on it",
			what, path, status.st_mode & 0777);
	size = read(fd, bytes, sizeof(bytes));
	if (size < KEY_FILE_MIN || size > KEY_FILE_MAX)
		return bad("%s %s has %lld bytes; give %d to %d", what, path,
			   (long long)status.st_size, KEY_FILE_MIN,
			   KEY_FILE_MAX);
	crypto_generichash(key, KEY_BYTES, bytes, size, NULL, 0);
	sodium_memzero(bytes, sizeof(bytes));
	return 0;
}

int cluster_key_read(const char *what, const char *path, u8 key[KEY_BYTES],
		     char error[INA_ERROR_BYTES])
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), err;

	if (fd < 0)
		return bad("cannot read %s %.256s: %s", what, path,
			   strerror(errno));
	err = hash_file(what, path, fd, key, error);
	close(fd);
	return err;
}
