/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Starting, ending and reporting on the lab's processes. */
#ifndef INA_TOOLS_LAB_PROCESS_H
#define INA_TOOLS_LAB_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

/**
 * process_raise_file_limit() - raise RLIMIT_NOFILE to its hard limit
 *
 * The supervisor holds several descriptors for each of up to 512 nodes.
 * process_exec() restores the old limit.
 */
void process_raise_file_limit(void);

/**
 * process_fork() - fork a child with default signal handling
 * @orphan_signal: sent to the child when the caller dies; 0: none
 *
 * This is the lab's only fork(), for children that enter namespaces or run the
 * lab's own code. To run a tool, use process_succeeds().
 *
 * Return: the child in the parent, and 0 in the child.
 */
pid_t process_fork(int orphan_signal);

/**
 * process_redirect() - move a descriptor
 * @from: closed afterwards; exits with errno if it is negative
 * @to: its new number
 */
void process_redirect(int from, int to);

/**
 * process_exec() - replace this process, or exit with 126 or 127 as a shell does
 * @command: looked for in PATH
 */
_Noreturn void process_exec(char *const *command);

/**
 * process_succeeds() - run a tool in the caller's namespaces, and wait for it
 * @command: as for ina_child_start()
 *
 * Return: whether it exited with status 0.
 */
bool process_succeeds(char *const *command);

/**
 * process_kill_children() - kill and reap all descendants of a subreaper
 * @spared_session: children in this session are left alone; 0: none
 */
void process_kill_children(pid_t spared_session);

/**
 * process_report() - say on standard error how a process ended
 * @who: names it
 * @status: from waitpid()
 */
void process_report(const char *who, int status);

/**
 * process_catch_stop_signals() - record SIGINT and SIGTERM, and stay alive
 *
 * Once one has come, blocking calls fail with EINTR within 50 ms.
 */
void process_catch_stop_signals(void);

/**
 * process_stop_signal() - the last stop signal that was caught, or 0
 */
int process_stop_signal(void);

#endif /* INA_TOOLS_LAB_PROCESS_H */
