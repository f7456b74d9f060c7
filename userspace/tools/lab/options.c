// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/switch/switch.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include <util/must.h>

#include "options.h"

#define SLOWNESS_MAX 1000
#define CAPACITY_MIN 0.01
#define CAPACITY_MAX INA_RANKS_MAX
#define QUEUE_MAX 100000
#define LATENESS_DEFAULT "20ms"

const struct lab_config lab_defaults = {
	.jobs = 1,
	.per_host = 1,
	.racks = 1,
	.capacity = 1,
	.mtu = 1500,
	.switch_mode = LAB_SWITCH_AUTO,
	.engine = LAB_ENGINE_AUTO,
	.fast_path = LAB_FAST_PATH_AUTO,
};

static unsigned int read_share(const char *name, const char *text)
{
	double share = cli_share(name, text);
	unsigned int packets = lround(share * LAB_SHARE_ALL);

	if (share && !packets)
		cli_usage_error("%s must be 0%% or at least %g%%, not '%s'",
				name, 100.0 / LAB_SHARE_ALL, text);
	return packets;
}

static void read_reorder(struct lab_config *config, const char *text)
{
	char *lateness = must(strdup(text)), *share = strsep(&lateness, ":");

	config->reorder = read_share("--reorder", share);
	config->lateness_ns =
		cli_duration("--reorder's time", lateness ?: LATENESS_DEFAULT);
	if (!config->lateness_ns)
		cli_usage_error("--reorder's time must be more than 0");
	free(share);
}

static void read_straggler(struct lab_config *config, const char *text)
{
	static const char *const ways[] = {
		[LAB_DOWN] = "down", [LAB_UP] = "up", NULL
	};
	char host[sizeof("255")], *factor, *way;
	unsigned int *slowness, times;
	int start = 0;

	if (sscanf(text, "host%3[0-9]:%n", host, &start) != 1 || !start)
		cli_usage_error(
			"--straggler takes HOST:FACTOR, such as host3:10, not '%s'",
			text);
	way = must(strdup(text + start));
	factor = strsep(&way, ":");
	slowness = config->slowness[cli_number("--straggler's host", host, 0,
					       INA_RANKS_MAX - 1)];
	times = cli_number("--straggler's factor", factor, 1, SLOWNESS_MAX);
	if (way)
		slowness[cli_choice("--straggler's direction", way, ways)] =
			times;
	else
		slowness[LAB_DOWN] = slowness[LAB_UP] = times;
	free(factor);
}

static void read_ecn(struct lab_config *config, const char *text)
{
	config->ecn_rate = 0;
	config->ecn_wait_ns = 0;
	if (*text && tolower(text[strlen(text) - 1]) == 's')
		config->ecn_wait_ns = cli_duration("--ecn", text) ?: 1;
	else if (strcmp(text, "none"))
		config->ecn_rate = cli_rate("--ecn", text);
}

static double read_capacity(const char *text)
{
	char *end;
	double links = strtod(text, &end);

	if (!strcmp(text, "none"))
		return 0;
	if (*end || !(links >= CAPACITY_MIN && links <= CAPACITY_MAX))
		cli_usage_error(
			"--capacity must be none, or host links from %g to %d, not '%s'",
			CAPACITY_MIN, CAPACITY_MAX, text);
	return links;
}

void lab_option_read(struct lab_config *config, enum lab_option option,
		     const char *text)
{
	static const char *const napi[] = { "softirq", "threads", NULL };
	static const char *const offloads[] = { "on", "off", NULL };

	switch (option) {
	case LAB_OPTION_RANKS:
		config->ranks = cli_number("--ranks", text, 1, INA_RANKS_MAX);
		break;
	case LAB_OPTION_RATE:
		config->rate = strcmp(text, "none") ? cli_rate("--rate", text) :
						      0;
		break;
	case LAB_OPTION_LOSS:
		config->loss = read_share("--loss", text);
		break;
	case LAB_OPTION_DELAY:
		config->delay_ns = cli_duration("--delay", text);
		break;
	case LAB_OPTION_JITTER:
		config->jitter_ns = cli_duration("--jitter", text);
		break;
	case LAB_OPTION_REORDER:
		read_reorder(config, text);
		break;
	case LAB_OPTION_QUEUE:
		config->queue = cli_number("--queue", text, 1, QUEUE_MAX);
		break;
	case LAB_OPTION_MTU:
		config->mtu =
			cli_number("--mtu", text, LAB_MTU_MIN, LAB_MTU_MAX);
		break;
	case LAB_OPTION_RACKS:
		config->racks = cli_number("--racks", text, 1, INA_RANKS_MAX);
		break;
	case LAB_OPTION_SLOTS:
		config->slots = cli_number("--slots", text, 1, INA_SLOTS_MAX);
		break;
	case LAB_OPTION_SWITCH:
		config->switch_mode =
			cli_choice("--switch", text, lab_switch_names);
		break;
	case LAB_OPTION_ONE_ARMED:
		config->one_armed =
			cli_number("--one-armed", text, 0, INA_ENDPOINTS_MAX);
		break;
	case LAB_OPTION_CAPACITY:
		config->capacity = read_capacity(text);
		break;
	case LAB_OPTION_FAST_PATH:
		config->fast_path =
			cli_choice("--fast-path", text, lab_fast_path_names);
		break;
	case LAB_OPTION_NAPI:
		config->napi_threads = cli_choice("--napi", text, napi);
		break;
	case LAB_OPTION_OFFLOADS:
		config->single_frames =
			cli_choice("--offloads", text, offloads);
		break;
	case LAB_OPTION_ENGINE:
		config->engine = cli_choice("--engine", text, lab_engine_names);
		break;
	case LAB_OPTION_IPV6:
		config->ipv6 = true;
		break;
	case LAB_OPTION_JOBS:
		config->jobs = cli_number("--jobs", text, 1, INA_RANKS_MAX);
		break;
	case LAB_OPTION_PER_HOST:
		config->per_host =
			cli_number("--per-host", text, 1, INA_RANKS_MAX);
		break;
	case LAB_OPTION_LAUNCHER:
		config->launcher =
			cli_choice("--launcher", text, lab_launcher_names);
		break;
	case LAB_OPTION_STRAGGLER:
		read_straggler(config, text);
		break;
	case LAB_OPTION_ECN:
		read_ecn(config, text);
		break;
	}
}

static void check_stragglers(const struct lab_config *config)
{
	for (unsigned int host = 0; host < INA_RANKS_MAX; host++) {
		unsigned int times = MAX(config->slowness[host][LAB_DOWN],
					 config->slowness[host][LAB_UP]);

		if (!times)
			continue;
		if (host >= lab_hosts(config))
			cli_usage_error(
				"--straggler names host%u, but the last is host%u",
				host, lab_hosts(config) - 1);
		if (config->rate / times < LAB_RATE_MIN)
			cli_usage_error(
				"--straggler needs a --rate that leaves host%u at least 100kbit",
				host);
	}
}

void lab_options_check(const struct lab_config *config)
{
	if (!config->ranks)
		cli_usage_error("--ranks is missing");
	if (lab_hosts(config) * config->per_host > INA_RANKS_MAX)
		cli_usage_error(
			"--jobs times --ranks must be at most %d, not %u",
			INA_RANKS_MAX, lab_hosts(config) * config->per_host);
	check_stragglers(config);
	if ((config->queue || config->ecn_wait_ns) && !config->rate &&
	    !config->cluster)
		cli_usage_error("%s needs a --rate: only shaped links queue",
				config->queue ? "--queue" :
						"--ecn with a time");
	if (config->capacity != lab_defaults.capacity && !config->one_armed)
		cli_usage_error("--capacity needs --one-armed");
	if (config->racks > config->ranks)
		cli_usage_error(
			"--racks %u needs at least as many ranks, not %u",
			config->racks, config->ranks);
	if (config->ipv6 && config->mtu < LAB_MTU_MIN_IPV6)
		cli_usage_error("--ipv6 needs an --mtu of at least %d",
				LAB_MTU_MIN_IPV6);
}
