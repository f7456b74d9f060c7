/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The parts of the soak. See soak.c. */
#ifndef SOAK_SOAK_H
#define SOAK_SOAK_H

#include <control/client.h>
#include <sys/types.h>

#include "rank.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define HOSTS 4
#define NODES 7
#define RANKS_MAX 6
#define SLOTS 64
/* What takes longer hangs. */
#define PATIENCE_MS 60000

/* The hosts come first. */
extern struct node {
	const char *name;
	bool lasts; /* its inad is never killed */
} const nodes[NODES];

extern struct tally {
	_Atomic u32 jobs, harmed, steps, kills, flaps;
} tally;

/* These work until @end, and then leave no job running and nothing broken. */
struct actor {
	u64 state, end;
	u32 index;
};

void run_jobs(struct actor *actor);
void kill_daemons(struct actor *actor);
void flap_links(struct actor *actor);

/* jobs.c */
struct job {
	u32 number, ranks;
	pid_t pid[RANKS_MAX];
};

/* The job on all hosts that lasts as long as the soak. */
extern struct job steady;
void steady_start(u64 seed);
void steady_end(void);

/* process.c */
extern const char *folder, *lab;

_Noreturn void fail(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
/* Valid for the next seven calls of its thread. */
const char *text_of(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
u64 now_ms(void);
/* Starts ina with @words, and its output in the file @log unless that is NULL. */
pid_t ina_start_words(const char *log, const char *words);
/* Returns the status of wait(), or -1 if it still runs after @ms. */
int await_end(pid_t pid, u64 ms);
#define ina(...) ina_must(text_of(__VA_ARGS__))
void ina_must(const char *words);
void show_file(const char *path);
/* The number after @key on the first line of @path that has it, or -1. */
long number_in(const char *path, const char *key);
void expect_no_report(const char *log);
json_t *ask(const struct node *node, const char *command);
pid_t daemon_of(const struct node *node);
/* Sends a signal of probe.h, and returns the answer. */
long probe(pid_t pid, int signal);

/* census.c: with only the steady job running. @rest counts from 0. */
void census_at_rest(u32 rest, u32 rests);
void census_at_end(void);

/* kernel.c: BPF objects. */
void kernel_note_maps(void);
void kernel_note_process(pid_t pid);
/* NULL if each of the node's tables has @count entries, or else which has not. */
const char *kernel_entries_differ(const struct node *node, u32 count);
/* NULL if no slot is locked and the tenants' counts are true, or else why not. */
const char *kernel_slots_differ(const struct node *node);
/* NULL if all that were noted have been freed, or else one that has not. */
const char *kernel_leftover(void);
u32 kernel_noted(void);

#endif /* SOAK_SOAK_H */
