/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The description of a lab: its size, its links and what runs on its nodes. */
#ifndef INA_TOOLS_LAB_CONFIG_H
#define INA_TOOLS_LAB_CONFIG_H

#include <linux/ina.h>
#include <stdbool.h>
#include <stdint.h>

#define LAB_DIR "/run/ina-lab"
#define LAB_LAUNCHER "launcher" /* the launcher's folder in LAB_DIR */
#define LAB_MTU_MIN 576
#define LAB_MTU_MIN_IPV6 1280
#define LAB_MTU_MAX 9216
#define LAB_SHARE_ALL 1000000 /* 100%, for shares of packets */
#define LAB_RATE_MIN 100000
#define LAB_RATE_MAX 400000000000
/* Limits of a lab that is built from a cluster description. */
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

/* The names of the values of the enums above. Each list ends with NULL. */
extern const char *const lab_launcher_names[];
extern const char *const lab_switch_names[];
extern const char *const lab_fast_path_names[];
extern const char *const lab_engine_names[];

enum lab_way {
	LAB_DOWN, /* toward the host */
	LAB_UP,
	LAB_WAYS
};

struct cluster;
struct launch;

struct lab_config {
	unsigned int ranks; /* hosts of each job */
	unsigned int per_host; /* ranks of the command on each host */
	enum lab_launcher launcher;
	unsigned int jobs;
	unsigned int racks;
	unsigned int one_armed; /* one-armed switch endpoints */
	double capacity; /* of each of those, in host links; 0: not stated */
	unsigned int slots; /* 0: inad's default */
	unsigned int mtu;
	unsigned int loss; /* packets dropped, out of LAB_SHARE_ALL */
	unsigned int reorder; /* packets, likewise, that are @lateness_ns late */
	uint64_t delay_ns, jitter_ns, lateness_ns;
	uint64_t rate; /* bit/s; 0: no shaping */
	unsigned int queue; /* a shaper's limit, in full packets; 0: deep */
	uint64_t ecn_rate; /* links set ECN CE above this bit/s; 0: never */
	uint64_t ecn_wait_ns; /* or on packets that queue for longer than this */
	/* The divisor of each host's link rate, in each direction; 0: full rate. */
	unsigned int slowness[INA_RANKS_MAX][LAB_WAYS];
	enum lab_switch switch_mode;
	enum lab_engine engine;
	enum lab_fast_path fast_path;
	bool napi_threads;
	bool single_frames; /* no link carries a GSO batch whole */
	bool ipv6;
	unsigned int dedicated; /* so many of a job's last hosts only reduce */
	/* Optional. Gives the network, in place of rates, racks and endpoints. */
	const struct cluster *cluster;
	const uint32_t *hosts; /* each rank's node index in @cluster */
	char *plan; /* a plan file, applied before the ranks start */
	/*
	 * If @plan places ranks: their placement, which replaces @per_host, and
	 * the function that a rank's process calls before exec to apply its part.
	 */
	const struct launch *launch;
	void (*follow)(const struct launch *launch, uint32_t rank);
};

/**
 * lab_hosts() - how many hosts all jobs have together
 * @config: the lab's configuration
 *
 * The hosts of job 1 come first, then those of job 2.
 */
static inline unsigned int lab_hosts(const struct lab_config *config)
{
	return config->jobs * config->ranks;
}

/**
 * lab_has_delay_line() - whether delay, jitter, reordering or an ECN wait is set
 * @config: the lab's configuration
 */
static inline bool lab_has_delay_line(const struct lab_config *config)
{
	return config->delay_ns || config->jitter_ns || config->reorder ||
	       config->ecn_wait_ns;
}

/**
 * lab_host_rate() - the rate of a host's link in one direction
 * @config: the lab's configuration
 * @host: the host's index
 * @way: the direction
 *
 * Return: bit/s, or 0 if the link is not shaped.
 */
static inline uint64_t lab_host_rate(const struct lab_config *config,
				     unsigned int host, enum lab_way way)
{
	return config->rate / (config->slowness[host][way] ?: 1);
}

/**
 * lab_workers() - how many of a job's hosts run the command
 * @config: the lab's configuration
 *
 * Return: the number of hosts that are not dedicated reducers.
 */
static inline unsigned int lab_workers(const struct lab_config *config)
{
	return config->ranks - config->dedicated;
}

/**
 * lab_ranks_before() - count a job's ranks on the hosts before one
 * @config: the lab
 * @index: the host, counted within its job
 */
unsigned int lab_ranks_before(const struct lab_config *config,
			      unsigned int index);

/**
 * lab_ranks_on() - how many ranks one of a job's hosts runs
 * @config: the lab's configuration
 * @index: the host's index in its job
 */
static inline unsigned int lab_ranks_on(const struct lab_config *config,
					unsigned int index)
{
	return lab_ranks_before(config, index + 1) -
	       lab_ranks_before(config, index);
}

/**
 * lab_launcher_of() - find the launcher that a command runs
 * @command: any of its words may name one, as in "env A=1 mpirun"
 */
enum lab_launcher lab_launcher_of(char *const *command);

/**
 * lab_name_suits() - whether a node can have a name
 * @name: becomes a folder in LAB_DIR, and part of paths in inad's config
 */
bool lab_name_suits(const char *name);

/**
 * lab_rank_engine() - the value of INA_ENGINE for a rank
 * @config: the lab
 * @rank: with mixed engines, odd ranks use the module
 */
const char *lab_rank_engine(const struct lab_config *config, unsigned int rank);

#endif /* INA_TOOLS_LAB_CONFIG_H */
