/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The lab: test networks made of namespaces. Its processes are
 *
 *     ina lab run         forwards signals, and gives the exit status
 *      `- supervisor      owns the namespaces and a private /run
 *          |- delay line  if links delay, reorder or mark by their queue
 *          |- inad ...    one for each node that needs it
 *          `- rank ...
 *
 * options.c reads a struct lab_config. From that, the supervisor (run.c) lists
 * the nodes and links (topology/), creates them (network/), and starts the
 * daemons and ranks (programs/). process.c and directory.c serve all of them.
 *
 * Only processes keep a lab alive: it has no name or file outside its own mount
 * namespace. So there is nothing to undo, and every function here and in the
 * subfolders exits on an error. Whichever of the top two processes outlives the
 * other kills what is left. Each has one thread, and nothing takes a lock.
 *
 * May use: plan, tools/console.
 */
#ifndef INA_TOOLS_LAB_LAB_H
#define INA_TOOLS_LAB_LAB_H

#include "config.h"

/**
 * lab_run() - build a lab, run a command on its hosts, and remove the lab
 * @config: checked by lab_options_check()
 * @command: ends with NULL
 *
 * Context: needs root. On SIGINT, SIGTERM or SIGHUP, ends the lab and then dies of
 * that signal.
 *
 * Return: 0 if @command succeeded on every rank, else 1.
 */
int lab_run(const struct lab_config *config, char **command);

/**
 * lab_module_usable() - whether AF_INA sockets can be opened
 *
 * Tries to load an installed ina.ko if they cannot.
 */
bool lab_module_usable(void);

/**
 * lab_rerun_in_guest() - replace this process by `ina lab` in a QEMU guest
 * @argv: the arguments after "lab"
 */
_Noreturn void lab_rerun_in_guest(char **argv);

/**
 * lab_inside() - whether the caller runs inside a lab
 *
 * The functions below are only for processes that do.
 */
bool lab_inside(void);

/**
 * lab_has_node() - whether the lab has a node
 * @node: any text
 */
bool lab_has_node(const char *node);

/**
 * lab_exec() - replace this process by a command on a node
 * @node: the node's name
 * @command: ends with NULL
 */
_Noreturn void lab_exec(const char *node, char **command);

/**
 * lab_has_daemon() - whether a node has a config for inad
 * @node: the node's name
 */
bool lab_has_daemon(const char *node);

/**
 * lab_daemon_start() - start a node's inad, and wait until it is ready
 * @node: has a config for inad, which is not running
 */
void lab_daemon_start(const char *node);

/**
 * lab_daemon_end() - signal a node's inad, and wait until it has exited
 * @node: the node's name
 * @signal: such as SIGTERM or SIGKILL
 */
void lab_daemon_end(const char *node, int signal);

#endif /* INA_TOOLS_LAB_LAB_H */
