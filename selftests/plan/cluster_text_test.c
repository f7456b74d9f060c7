// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Host lists and the cluster's readers, on seeded text under the sanitizers. */
#include <plan/cluster/cluster.h>
#include <plan/cluster/hostlist.h>

#include <kselftest_harness.h>

static char error[PLAN_ERROR_BYTES];

TEST(host_lists_expand)
{
	static const char *const cases[][2] = {
		{ "n[008-010,015]", "n008 n009 n010 n015 " },
		{ "a[1-2],b[9-10]", "a1 a2 b9 b10 " },
		{ "r[1-2]n[1,3]-ib", "r1n1-ib r1n3-ib r2n1-ib r2n3-ib " },
		{ " x,,y z ", "x y z " },
	};

	for (u32 c = 0; c < ARRAY_SIZE(cases); c++) {
		struct hostlist list;
		char all[128] = "";

		ASSERT_EQ(0, hostlist_expand(cases[c][0], &list, error));
		for (u32 i = 0, used = 0; i < list.count; i++)
			used += snprintf(all + used, sizeof(all) - used, "%s ",
					 list.names[i]);
		EXPECT_STREQ(cases[c][1], all);
		hostlist_free(&list);
	}
}

TEST(bad_host_lists_are_refused)
{
	static const char *const cases[] = { "n[",
					     "n]",
					     "n[]",
					     "n[1-]",
					     "n[a]",
					     "n[1,]",
					     "n[[1]]",
					     "n[0-131072]",
					     "n[1-65536],m[0-65536]",
					     "n[1-99999999999999999999]" };
	struct hostlist list;

	for (u32 c = 0; c < ARRAY_SIZE(cases); c++) {
		EXPECT_EQ(-EINVAL, hostlist_expand(cases[c], &list, error));
		EXPECT_EQ(0, list.count);
	}
}

TEST(folding_keeps_names_and_order)
{
	static const char *const stems[] = { "n", "n0", "gpu-", "a1b", "" };
	static const char *const run[] = { "n08", "n09", "n10", "n3", "m" };
	unsigned int seed = 1;
	char *text = hostlist_fold(run, ARRAY_SIZE(run));

	EXPECT_STREQ("n[08-10,3],m", text);
	free(text);
	for (u32 round = 0; round < 2000; round++) {
		u32 stem = 0, number = rand_r(&seed) % 110;
		struct hostlist list;
		char *names[12];

		for (u32 i = 0; i < ARRAY_SIZE(names); i++) {
			stem = rand_r(&seed) % 4 ?
				       stem :
				       rand_r(&seed) % ARRAY_SIZE(stems);
			number += rand_r(&seed) % 4 ? 1 : rand_r(&seed) % 3;
			names[i] = must_format("%s%0*u", stems[stem],
					       rand_r(&seed) % 8 ? 1 : 3,
					       number);
		}
		text = hostlist_fold((const char *const *)names,
				     ARRAY_SIZE(names));
		ASSERT_EQ(0, hostlist_expand(text, &list, error));
		ASSERT_EQ(ARRAY_SIZE(names), list.count);
		for (u32 i = 0; i < ARRAY_SIZE(names); i++) {
			ASSERT_STREQ(names[i], list.names[i]);
			free(names[i]);
		}
		hostlist_free(&list);
		free(text);
	}
}

static const char *const samples[] = {
	"NodeName=DEFAULT CPUs=4 \\\n Gres=gpu:a100:4(S:0)\nNodeName=n[1-4] NodeAddr=a[1-4]\nDownNodes=n2\n"
	"SwitchName=s0 Nodes=n[1-2]\nSwitchName=s1 Nodes=n[3-4]\nSwitchName=t Switches=s[0-1]\n",
	"NodeName=g1 CPUAlloc=1 CPUTot=2\n Gres=gpu:2 GresUsed=gpu:1(IDX:0) State=MIXED\nBlockName=b Nodes=g1\n",
	"sn,gpu,\"model\",cpu_milli\nn1,2,\"T4\",500\nn2,8,V100,\n",
	"{\"version\":1,\"hosts\":[{\"names\":\"h[1-2]\",\"gpus\":2}],\"switches\":[{\"name\":\"s\"}],"
	"\"links\":[{\"ends\":[\"h1\",\"s\"],\"gbps\":4,\"background_gbps\":[1,2]}]}",
};

/* Either an error, or a cluster that survives being written and read again. */
TEST(damaged_files_fail_or_read_whole)
{
	static const char letters[] = "[],-=\\\n\"#:( 019ns\xff";
	u32 read = 0, refused = 0;
	unsigned int seed = 1;

	for (u32 round = 0; round < 4000; round++) {
		char *text = plan_strdup(samples[round % ARRAY_SIZE(samples)]);
		struct cluster_source source = { "sample", text };
		struct cluster *cluster, *again;
		json_t *first, *second;

		for (u32 i = 0; i < round / ARRAY_SIZE(samples) % 4; i++)
			text[rand_r(&seed) % strlen(text)] =
				letters[rand_r(&seed) % strlen(letters)];
		cluster = cluster_read(&source, 1, NULL, error);
		free(text);
		if (!cluster) {
			ASSERT_EQ(0, strncmp(error, "sample:", 7));
			refused++;
			continue;
		}
		first = cluster_to_json(cluster);
		source.text = text = json_dumps(first, 0);
		again = cluster_read(&source, 1, NULL, error);
		ASSERT_NE(NULL, again);
		second = cluster_to_json(again);
		ASSERT_TRUE(json_equal(first, second));
		json_decref(first);
		json_decref(second);
		cluster_free(cluster);
		cluster_free(again);
		free(text);
		read++;
	}
	EXPECT_GT(read, 1000);
	EXPECT_GT(refused, 1000);
}

TEST_HARNESS_MAIN
