// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/blake2s.h>

#include "job_key.h"
#include "control/rank/key_file.h"
#include "util/text.h"

#define SAME_KEY "give all ranks the same INA_KEY"

static void digest_text(const char *text, u8 digest[INA_KEY_BYTES])
{
	struct ina_blake2s hash;

	ina_blake2s_start(&hash, INA_KEY_BYTES, NULL, 0);
	ina_blake2s_add(&hash, text, strlen(text));
	ina_blake2s_end(&hash, digest);
}

/* Keeps six bits of each byte, as one of 64 printable characters. */
static void make_text(u8 key[INA_KEY_BYTES])
{
	for (u32 i = 0; i < INA_KEY_BYTES; i++)
		key[i] = '0' + key[i] % 64;
}

static void derive(u8 key[INA_KEY_BYTES],
		   const struct ina_job_identity *identity)
{
	struct ina_blake2s mac;

	ina_blake2s_start(&mac, INA_KEY_BYTES, key, INA_KEY_BYTES);
	ina_blake2s_add(&mac, identity, sizeof(*identity));
	ina_blake2s_end(&mac, key);
	make_text(key);
}

/*
 * A short INA_KEY is used as it is, so that a plain AF_INA program with the
 * same text can join.
 */
static void take_given(const char *text, u64 attempt, u8 key[INA_KEY_BYTES])
{
	size_t length = strlen(text);

	if (length <= INA_KEY_BYTES) {
		for (size_t i = 0; i < INA_KEY_BYTES; i++)
			key[i] = i < length ? text[i] : 0;
	} else {
		digest_text(text, key);
		make_text(key);
	}
	if (attempt)
		derive(key, &(struct ina_job_identity){ .attempt = attempt });
}

static int take_file(const struct ina_job_identity *identity,
		     u8 key[INA_KEY_BYTES], char *advice, char *error)
{
	char path[PATH_MAX];
	int err = ina_key_file_read(key, path, error);

	if (identity->shell.pid || identity->shell.session)
		snprintf(
			advice, INA_ADVICE_BYTES,
			"Nothing names this job, so all its ranks must come from one shell, here process %u. Give each job's ranks a number of their own: export INA_JOB=%u",
			identity->shell.pid, identity->shell.pid);
	else
		snprintf(
			advice, INA_ADVICE_BYTES,
			"If not, hosts' keys differ: copy rank 0's key file to %.200s on this host, or " SAME_KEY,
			path);
	return err;
}

int ina_key_make(const struct ina_job_identity *identity, const char *secret,
		 u8 key[INA_KEY_BYTES], char advice[INA_ADVICE_BYTES],
		 char error[INA_ERROR_BYTES])
{
	const char *text = ina_getenv("INA_KEY");
	int err = 0;

	strcpy(advice, "If not, " SAME_KEY);
	if (text) {
		take_given(text, identity->attempt, key);
		return 0;
	}
	text = secret ? ina_getenv(secret) : NULL;
	if (text)
		digest_text(text, key);
	else
		err = take_file(identity, key, advice, error);
	derive(key, identity);
	return err;
}
