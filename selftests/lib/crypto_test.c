// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* BLAKE2s and X25519 against the vectors of their RFCs, and the key agreement. */
#include <core/blake2s.h>
#include <kselftest_harness.h>
#include <lib/bootstrap/rendezvous.h>
#include <lib/bootstrap/key/x25519.h>
#include <sys/mman.h>

#include "exchange.h"

#define BYTES 32

static const u8 *from_hex(const char *text, u8 bytes[BYTES])
{
	for (int i = 0; i < BYTES; i++)
		CHECK(sscanf(text + 2 * i, "%2hhx", &bytes[i]) == 1);
	return bytes;
}

#define HEX(text) from_hex(text, (u8[BYTES]){})

static void hash(u8 *digest, u32 digest_bytes, const u8 *key, u32 key_bytes,
		 const void *data, size_t bytes)
{
	struct ina_blake2s state;

	ina_blake2s_start(&state, digest_bytes, key, key_bytes);
	ina_blake2s_add(&state, data, bytes);
	ina_blake2s_end(&state, digest);
}

TEST(blake2s_of_rfc_7693_appendix_b)
{
	u8 digest[BYTES];

	hash(digest, BYTES, NULL, 0, "abc", 3);
	EXPECT_EQ(
		0,
		memcmp(HEX("508c5e8c327c14e2e1a72ba34eeb452f37458b209ed63a294d999b4c86675982"),
		       digest, BYTES));
}

static void fill_fibonacci(u8 *bytes, u32 count)
{
	u32 term[2] = { 0xdead4bad * count, 1 };

	for (u32 i = 0; i < count; i++) {
		term[i % 2] += term[!(i % 2)];
		bytes[i] = term[i % 2] >> 24;
	}
}

/* The hash of 48 hashes, with and without a key, of several lengths. */
TEST(blake2s_of_rfc_7693_appendix_e)
{
	static const u32 lengths[] = { 0, 3, 64, 65, 255, 1024 };
	u8 data[1024], key[BYTES], digest[BYTES];
	struct ina_blake2s all;

	ina_blake2s_start(&all, BYTES, NULL, 0);
	for (u32 size = 16; size <= BYTES; size += size == 20 ? 8 : 4)
		for (u32 i = 0; i < 2 * ARRAY_SIZE(lengths); i++) {
			fill_fibonacci(data, lengths[i / 2]);
			fill_fibonacci(key, size);
			hash(digest, size, key, i % 2 * size, data,
			     lengths[i / 2]);
			ina_blake2s_add(&all, digest, size);
		}
	ina_blake2s_end(&all, digest);
	EXPECT_EQ(
		0,
		memcmp(HEX("6a411f08ce25adcdfb02aba641451cec53c598b24f4fc787fbdc88797f4c1dfe"),
		       digest, BYTES));
}

TEST(x25519_of_rfc_7748)
{
	static const struct {
		const char *scalar, *point, *result;
	} cases[] = {
		{ "a546e36bf0527c9d3b16154b82465edd62144c0ac1fc5a18506a2244ba449ac4",
		  "e6db6867583030db3594c1a424b15f7c726624ec26b3353b10a903a6d0ab1c4c",
		  "c3da55379de9c6908e94ea4df28d084f32eccf03491c71f754b4075577a28552" },
		{ "4b66e9d4d1b4673c5ad22691957d6af5c11b6421e0ea01d42ca4169e7918ba0d",
		  "e5210f12786811d3f4b7959d0538ae2c31dbe7106fc03c3efc4cd549c715a493",
		  "95cbde9476e8907d7aade45cb4b873f88b595a68799fa152e6f8f7647aac7957" },
		{ "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a",
		  NULL,
		  "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a" },
		{ "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a",
		  "de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f",
		  "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742" },
	};
	u8 result[BYTES];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const u8 *point = cases[i].point ? HEX(cases[i].point) : NULL;

		ina_x25519(result, HEX(cases[i].scalar), point);
		EXPECT_EQ(0, memcmp(HEX(cases[i].result), result, BYTES));
	}
}

/* A point may be given as itself plus p, and one of low order gives zero. */
TEST(x25519_at_the_edges_of_the_field)
{
	const u8 scalar[BYTES] = { 8, 1, 2, 3 }, zeros[BYTES] = {};
	u8 point[BYTES], want[BYTES], result[BYTES];

	memset(point, 0xff, BYTES);
	point[0] = 0xed + 9;
	ina_x25519(want, scalar, NULL);
	ina_x25519(result, scalar, point);
	EXPECT_EQ(0, memcmp(want, result, BYTES));
	for (point[0] = 0xec; point[0] <= 0xee; point[0]++) {
		ina_x25519(result, scalar, point);
		EXPECT_EQ(0, memcmp(zeros, result, BYTES));
	}
}

static u8 (*keys)[INA_KEY_BYTES];
static u8 transcript[1 << 16];
static size_t transcribed;

static int record(void *arg, const void *mine, void *all, size_t bytes)
{
	const struct ina_options *options = arg;
	int err = options->exchange(options->exchange_arg, mine, all, bytes);

	CHECK(transcribed + options->size * bytes <= sizeof(transcript));
	memcpy(transcript + transcribed, all, options->size * bytes);
	transcribed += options->size * bytes;
	return err;
}

static void agree(int rank)
{
	struct ina_options options = options_of(rank);
	static struct ina_exchange ex = { .gather = record };
	struct ina_owner *owner;
	struct ina_env env;

	ex.rank = rank;
	ex.size = options.size;
	ex.arg = &options;
	CHECK(!ina_env_read_settings(&env, 0, ex.error));
	env.config.rank = rank;
	env.config.job.size = options.size;
	CHECK(!ina_rendezvous(&env, &ex, 0, &owner));
	memcpy(keys[rank], ex.key, INA_KEY_BYTES);
	CHECK(transcribed && !memmem(transcript, transcribed, ex.key, 8));
	await_ranks();
	owner->ops->close(owner);
}

TEST(ranks_agree_on_a_fresh_key_that_the_exchange_never_carries)
{
	u8 last[INA_KEY_BYTES] = {};

	keys = mmap(NULL, RANKS_MOST * sizeof(*keys), PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	for (int ranks = 2; ranks <= 6; ranks++) {
		prepare_exchange(ranks);
		setenv("INA_SHM", ranks % 2 ? "on" : "off", 1);
		ASSERT_TRUE(run_ranks(ranks, agree));
		for (int rank = 1; rank < ranks; rank++)
			EXPECT_EQ(0, memcmp(keys[0], keys[rank], sizeof(last)));
		EXPECT_NE(0, memcmp(keys[0], last, sizeof(last)));
		memcpy(last, keys[0], sizeof(last));
	}
}

TEST_HARNESS_MAIN
