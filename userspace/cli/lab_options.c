// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/switch.h>
#include <math.h>
#include <string.h>

#include "lab_options.h"

const struct lab_config lab_defaults = {
	.racks = 1,
	.mtu = 1500,
	.switch_mode = LAB_SWITCH_XDP,
	.engine = LAB_ENGINE_AUTO,
	.fast_path = true,
};

static unsigned int read_loss(const char *text)
{
	double share = cli_share("--loss", text);
	unsigned int loss = lround(share * LAB_LOSS_ALL);

	if (share && !loss)
		cli_usage_error("--loss must be 0%% or at least %g%%, not '%s'",
				100.0 / LAB_LOSS_ALL, text);
	return loss;
}

void lab_option_read(struct lab_config *config, enum lab_option option,
		     const char *text)
{
	static const char *const off_on[] = { "off", "on", NULL };

	switch (option) {
	case LAB_OPTION_RANKS:
		config->ranks = cli_number("--ranks", text, 1, INA_RANKS_MAX);
		break;
	case LAB_OPTION_RATE:
		config->rate = strcmp(text, "none") ? cli_rate("--rate", text) :
						      0;
		break;
	case LAB_OPTION_LOSS:
		config->loss = read_loss(text);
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
	case LAB_OPTION_FAST_PATH:
		config->fast_path = cli_choice("--fast-path", text, off_on);
		break;
	case LAB_OPTION_ENGINE:
		config->engine = cli_choice("--engine", text, lab_engine_names);
		break;
	case LAB_OPTION_IPV6:
		config->ipv6 = true;
		break;
	}
}

void lab_options_check(const struct lab_config *config)
{
	if (!config->ranks)
		cli_usage_error("--ranks is missing");
	if (config->racks > config->ranks)
		cli_usage_error(
			"--racks %u needs at least as many ranks, not %u",
			config->racks, config->ranks);
	if (config->ipv6 && config->mtu < LAB_MTU_MIN_IPV6)
		cli_usage_error("--ipv6 needs an --mtu of at least %d",
				LAB_MTU_MIN_IPV6);
}
