// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the soak does to daemons and links. No job may fail for it. */
#include <glob.h>
#include <unistd.h>

#include "probe.h"
#include "soak.h"

/* Longer than a lease, at times. */
#define OUTAGE_MS_MAX 6000
#define KILL_GAP_MS_MAX 16000
#define FLAP_MS_MAX 1500
#define FLAP_GAP_MS_MAX 8000

/* Sleeps for up to @most_ms. False if the round has ended. */
static bool pause_for(struct actor *actor, u32 most_ms)
{
	u64 time = now_ms();
	u64 end = ina_min(time + draw_between(&actor->state, 0, most_ms),
			  actor->end);

	if (end > time)
		usleep(1000 * (end - time));
	return now_ms() < actor->end;
}

/* As a power cut does. A host would lose the steady job's fast path for good. */
static void remove_xdp(const struct node *node)
{
	glob_t pins = {};

	glob(text_of("%s/bpf/%s/*", lab, node->name), 0, NULL, &pins);
	for (size_t i = 0; i < pins.gl_pathc; i++)
		unlink(pins.gl_pathv[i]);
	globfree(&pins);
}

static void kill_daemon(struct actor *actor, const struct node *node)
{
	u32 how = draw(&actor->state) % 4;
	pid_t pid = daemon_of(node);

	kernel_note_process(pid);
	probe(pid, PROBE_LEAKS);
	ina("lab daemon %s %s", node->name, how ? "kill" : "stop");
	if (how == 1 && node >= nodes + HOSTS)
		remove_xdp(node);
	pause_for(actor, OUTAGE_MS_MAX);
	ina("lab daemon %s start", node->name);
	tally.kills++;
}

void kill_daemons(struct actor *actor)
{
	const struct node *node;

	do {
		do
			node = &nodes[draw(&actor->state) % NODES];
		while (node->lasts);
		kill_daemon(actor, node);
	} while (pause_for(actor, KILL_GAP_MS_MAX));
}

/* Both ends lose their carrier, as when a cable is pulled. */
static void set_link_above(const struct node *node, const char *state)
{
	ina("lab exec wire -- ip link set %s-up %s", node->name, state);
	ina("lab exec wire -- ip link set %s-down %s", node->name, state);
}

void flap_links(struct actor *actor)
{
	do {
		/* The spine, which is last, has no link above it. */
		const struct node *node =
			&nodes[draw(&actor->state) % (NODES - 1)];

		set_link_above(node, "down");
		pause_for(actor, FLAP_MS_MAX);
		set_link_above(node, "up");
		tally.flaps++;
	} while (pause_for(actor, FLAP_GAP_MS_MAX));
}
