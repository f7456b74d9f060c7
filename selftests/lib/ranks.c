// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <netdb.h>
#include <regex.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "order.h"
#include "ranks.h"

#define GUARD_BYTES 64
#define GUARD 0xa5

void check(bool ok, const char *condition, const char *file, int line)
{
	if (ok)
		return;
	fprintf(stderr, "# %s:%d: rank %s: not true: %s\n", file, line,
		getenv("INA_RANK") ?: "?", condition);
	_exit(1);
}

bool matches(const char *text, const char *regex)
{
	regex_t compiled;
	bool found;

	CHECK(!regcomp(&compiled, regex, REG_EXTENDED | REG_NOSUB));
	found = !regexec(&compiled, text, 0, NULL, 0);
	regfree(&compiled);
	if (!found)
		fprintf(stderr, "# \"%s\" lacks /%s/\n", text, regex);
	return found;
}

void check_error(struct ina_comm *comm, int err, int want, const char *regex,
		 const char *file, int line)
{
	if (err != want)
		fprintf(stderr, "# got %d, not %d: %s\n", err, want,
			ina_last_error(comm));
	check(err == want && matches(ina_last_error(comm), regex),
	      "the call ends as expected", file, line);
}

void set_number(const char *name, long value)
{
	char text[32];

	snprintf(text, sizeof(text), "%ld", value);
	setenv(name, text, 1);
}

void set_variables(const char *settings)
{
	char *copy = strdupa(settings), *setting;

	while ((setting = strsep(&copy, " "))) {
		char *name = strsep(&setting, "=");

		if (setting)
			setenv(name, setting, 1);
	}
}

static bool find_free_port(const char *ip, char port[NI_MAXSERV])
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST }, *found;
	bool ok;
	int fd;

	CHECK(!getaddrinfo(ip, "0", &hints, &found));
	fd = socket(found->ai_family, SOCK_DGRAM, 0);
	ok = fd >= 0 && !bind(fd, found->ai_addr, found->ai_addrlen) &&
	     !getsockname(fd, found->ai_addr, &found->ai_addrlen) &&
	     !getnameinfo(found->ai_addr, found->ai_addrlen, NULL, 0, port,
			  NI_MAXSERV, NI_NUMERICSERV);
	close(fd);
	freeaddrinfo(found);
	return ok;
}

bool describe_job(const char *root_ip, int ranks)
{
	char port[NI_MAXSERV], root[128];

	if (!find_free_port(root_ip, port))
		return false;
	snprintf(root, sizeof(root), "[%s]:%s", root_ip, port);
	clearenv();
	setenv("INA_ROOT", root, 1);
	setenv("INA_KEY", "selftest", 1);
	setenv("INA_TIMEOUT", "20", 1);
	setenv("INA_ENGINE", "user", 1);
	setenv("INA_SHM", "off", 1);
	/* No socket can be here, so this host's own agent is left alone. */
	setenv("INA_AGENT", "/dev/null/none", 1);
	set_number("INA_WORLD_SIZE", ranks);
	return true;
}

pid_t start_rank(int rank, void (*body)(int rank))
{
	pid_t pid;

	fflush(NULL);
	pid = fork();
	CHECK(pid >= 0);
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	set_number("INA_RANK", rank);
	body(rank);
	exit(0);
}

bool rank_succeeds(pid_t pid)
{
	int status;

	return waitpid(pid, &status, 0) == pid && !status;
}

bool run_ranks(int ranks, void (*body)(int rank))
{
	pid_t pids[RANKS_MOST];
	bool ok = true;

	for (int rank = 0; rank < ranks; rank++)
		pids[rank] = start_rank(rank, body);
	for (int rank = 0; rank < ranks; rank++)
		ok &= rank_succeeds(pids[rank]);
	return ok;
}

bool run_job(int ranks, void (*body)(int rank))
{
	return describe_job("127.0.0.1", ranks) && run_ranks(ranks, body);
}

struct ina_comm *join(void)
{
	struct ina_comm *comm;

	CHECK_ERROR(NULL, ina_init(&comm), 0, "^$");
	return comm;
}

bool floats_are_fixed(void)
{
	return !strcmp(getenv("INA_FLOATS") ?: "", "fixed");
}

static void check_guard(const u8 *guard, size_t bytes)
{
	while (bytes--)
		CHECK(*guard++ == GUARD);
}

u64 reduce_and_judge(struct ina_comm *comm, struct tensor t, int offset,
		     bool in_place)
{
	size_t bytes = tensor_bytes(&t), before = GUARD_BYTES + offset;
	u8 *input = malloc(offset + bytes + !bytes);
	u8 *output = malloc(before + bytes + GUARD_BYTES);
	u8 *recv = output + before, *send = in_place ? recv : input + offset;
	u64 hash, most[2];

	t.ranks = ina_size(comm);
	t.fixed = floats_are_fixed();
	memset(output, GUARD, before + bytes + GUARD_BYTES);
	tensor_fill(&t, ina_rank(comm), send);
	CHECK(!ina_set_precision(comm, t.precision));
	CHECK_ERROR(comm,
		    ina_allreduce(comm, send, recv, t.count, t.type, t.op), 0,
		    "");
	check_guard(output, before);
	check_guard(recv + bytes, GUARD_BYTES);

	/* One rank checks the values, and all must have its bits. */
	CHECK(ina_rank(comm) || tensor_is_result(&t, recv));
	CHECK(ina_rank(comm) != 1 || !t.hosts ||
	      tensor_is_ordered_sum(&t, recv));
	hash = hash_bytes(recv, bytes);
	most[0] = hash;
	most[1] = ~hash;
	CHECK_ERROR(comm,
		    ina_allreduce(comm, most, most, 2, INA_INT64, INA_MAX), 0,
		    "");
	CHECK(most[0] == hash && most[1] == ~hash);
	free(input);
	free(output);
	return hash;
}

double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}
