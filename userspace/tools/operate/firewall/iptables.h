/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reading iptables-save. nft lists the rules of iptables-nft too, but gives
 * only the names of their extensions, and not the arguments.
 */
#ifndef INA_TOOLS_OPERATE_FIREWALL_IPTABLES_H
#define INA_TOOLS_OPERATE_FIREWALL_IPTABLES_H

#include <jansson.h>

/**
 * iptables_read() - turn the output of iptables-save into a ruleset
 * @text: that output, which is modified
 * @family: "ip" or "ip6"
 * @tool: the program that changes these rules; each chain gets it as "tool"
 *
 * Return: the ruleset, in which a rule's "handle" is its number in its chain.
 */
json_t *iptables_read(char *text, const char *family, const char *tool);

#endif /* INA_TOOLS_OPERATE_FIREWALL_IPTABLES_H */
