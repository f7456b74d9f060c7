/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Test networks of namespaces.
 *
 *     ina lab run         forwards signals, and gives the exit status
 *      `- keeper          owns the namespaces and a private /run
 *          |- delay line  if links delay, reorder or mark by their queue
 *          |- inad ...    one for each node that needs it
 *          `- rank ...
 *
 * Only processes keep a lab alive: it has no name or file outside its own mount
 * namespace. So there is nothing to undo, and code here exits on an error.
 * Whichever of the top two outlives the other kills what is left.
 */
#ifndef INA_LAB_LAB_H
#define INA_LAB_LAB_H

#include <linux/ina.h>
#include <stdbool.h>
#include <stdint.h>

#define LAB_DIR "/run/ina-lab"
#define LAB_LAUNCHER "launcher" /* a folder there */
#define LAB_MTU_MIN 576
#define LAB_MTU_MIN_IPV6 1280
#define LAB_MTU_MAX 9216
#define LAB_SHARE_ALL 1000000
#define LAB_RATE_MIN 100000
#define LAB_RATE_MAX 400000000000
/* For a lab made from a cluster. */
#define LAB_NODES_MAX 512
#define LAB_EDGES_MAX 2048
#define LAB_NAME_BYTES 64

enum lab_switch {
	LAB_SWITCH_AUTO,
	LAB_SWITCH_XDP,
	LAB_SWITCH_USER,
	LAB_SWITCH_NONE
};

enum lab_fast_path {
	LAB_FAST_PATH_AUTO,
	LAB_FAST_PATH_ON,
	LAB_FAST_PATH_OFF
};

enum lab_engine {
	LAB_ENGINE_AUTO,
	LAB_ENGINE_MODULE,
	LAB_ENGINE_USER,
	LAB_ENGINE_MIXED,
};

enum lab_launcher {
	LAB_LAUNCHER_NONE, /* the command is a rank */
	LAB_LAUNCHER_MPIRUN, /* it runs on a job's first host */
	LAB_LAUNCHER_TORCHRUN, /* it runs on each host */
	LAB_LAUNCHER_AUTO,
};

/* Each ends with NULL. */
extern const char *const lab_launcher_names[];
extern const char *const lab_switch_names[];
extern const char *const lab_fast_path_names[];
extern const char *const lab_engine_names[];

enum lab_way {
	LAB_DOWN, /* toward the host */
	LAB_UP,
	LAB_WAYS
};

struct lab_config {
	unsigned int ranks; /* of each job's flow: its hosts */
	unsigned int per_host; /* ranks of the command */
	enum lab_launcher launcher;
	unsigned int jobs;
	unsigned int racks;
	unsigned int one_armed;
	double capacity; /* theirs, in the hosts' configs; 0: not stated */
	unsigned int slots; /* 0: inad's default */
	unsigned int mtu;
	unsigned int loss; /* packets in LAB_SHARE_ALL */
	unsigned int reorder; /* so many are held back for @lateness_ns */
	uint64_t delay_ns, jitter_ns, lateness_ns;
	uint64_t rate; /* bit/s; 0: no shaping */
	unsigned int queue; /* of a shaper, in full packets; 0: a deep one */
	uint64_t ecn_rate; /* bit/s above which links mark; 0: they do not */
	uint64_t ecn_wait_ns; /* or they mark what is queued for longer */
	/* How many times slower each host's link is, each way; 0: not at all. */
	unsigned int slowness[INA_RANKS_MAX][LAB_WAYS];
	enum lab_switch switch_mode;
	enum lab_engine engine;
	enum lab_fast_path fast_path;
	bool napi_threads;
	bool single_frames; /* no link carries a GSO batch whole */
	bool ipv6;
	unsigned int dedicated; /* of each job's ranks, the last only reduce */
	/* Optional: the network, in place of rates, racks and endpoints. */
	const struct cluster *cluster;
	const uint32_t *hosts; /* with it, each rank's node there */
	char *plan; /* a file, to apply before the ranks start */
	/* If that places ranks: each one's part, in place of @per_host. */
	const struct launch *launch;
	void (*follow)(const struct launch *launch, uint32_t rank);
};

/* The ranks of job 1 come first, then those of job 2. */
static inline unsigned int lab_hosts(const struct lab_config *config)
{
	return config->jobs * config->ranks;
}

static inline bool lab_has_delay_line(const struct lab_config *config)
{
	return config->delay_ns || config->jitter_ns || config->reorder ||
	       config->ecn_wait_ns;
}

/* In bit/s; 0: not shaped. */
static inline uint64_t lab_host_rate(const struct lab_config *config,
				     unsigned int host, enum lab_way way)
{
	return config->rate / (config->slowness[host][way] ?: 1);
}

/* A job's hosts that run the command. */
static inline unsigned int lab_workers(const struct lab_config *config)
{
	return config->ranks - config->dedicated;
}

/* How many ranks of the command a job has on its hosts before host @index. */
unsigned int lab_ranks_before(const struct lab_config *config,
			      unsigned int index);

static inline unsigned int lab_ranks_on(const struct lab_config *config,
					unsigned int index)
{
	return lab_ranks_before(config, index + 1) -
	       lab_ranks_before(config, index);
}

/* The launcher that a word of @command names, as in "env A=1 mpirun". */
enum lab_launcher lab_launcher_of(char *const *command);

/* Whether a node can have this name. */
bool lab_name_suits(const char *name);

/* The value of INA_ENGINE for a rank. */
const char *lab_rank_engine(const struct lab_config *config, unsigned int rank);

/* Returns 0 if @command succeeded on every rank, else 1. */
int lab_run(const struct lab_config *config, char **command);

/* Whether AF_INA sockets can be made, after loading an installed module. */
bool lab_module_usable(void);
/* Becomes `ina lab @argv` in a QEMU guest. */
_Noreturn void lab_rerun_in_guest(char **argv);

/* The rest is for processes inside a running lab. */
bool lab_inside(void);
bool lab_has_node(const char *node);
_Noreturn void lab_exec(const char *node, char **command);
bool lab_has_daemon(const char *node);
void lab_daemon_start(const char *node);
/* Sends @signal and waits until the daemon has gone. */
void lab_daemon_end(const char *node, int signal);

#endif /* INA_LAB_LAB_H */
