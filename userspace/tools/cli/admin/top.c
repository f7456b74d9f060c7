// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina top */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <tools/cli/show.h>
#include <tools/console/args.h>
#include <tools/operate/local/meter.h>
#include <tools/operate/report.h>
#include <util/clock.h>

#include "admin.h"
#include "screen.h"

#define POLLS_PER_INTERVAL 10
#define POLL_GAP_MIN (50 * INA_MS)
#define JSON_COUNT_MAX 10000

static const char help[] =
	"Usage: ina top [--interval SECONDS] [--once | --count N] [--json]\n"
	"\n"
	"Shows this host's flows as they run: the rate of payload, the shares of\n"
	"fragments merged in a switch, sent from XDP and lost, the link and aggregator\n"
	"windows, the round trip, and the straggler: the ranks most often waited for,\n"
	"with the share of the time. On a terminal it redraws, and q ends it.\n"
	"\n"
	"  --interval SECONDS  0.1 to 3600 (1)\n"
	"  --count N           end after N intervals\n"
	"  --once              the same as --count 1\n"
	"  --json              one document at the end; --once unless --count is given\n";

static struct cell cell_scaled(const json_t *flow, const char *key,
			       double scale, int decimals, const char *unit)
{
	json_t *value = json_object_get(flow, key);
	struct cell cell = { "-" };

	if (json_is_number(value) && flag_at(flow, "answers"))
		snprintf(cell.text, sizeof(cell.text), "%.*f%s", decimals,
			 json_number_value(value) * scale, unit);
	return cell;
}

static struct cell cell_straggler(const json_t *flow)
{
	json_t *ranks = json_object_get(flow, "stragglers");
	struct cell cell = { "-" };

	if (!flag_at(flow, "answers"))
		return (struct cell){ "(silent)" };
	if (strcmp(text_at(flow, "state"), "open"))
		snprintf(cell.text, sizeof(cell.text), "(%s)",
			 text_at(flow, "state"));
	else if (json_array_size(ranks))
		snprintf(cell.text, sizeof(cell.text), "%.900s (%.8s)",
			 cell_ranks(ranks).text,
			 cell_scaled(flow, "waiting_share", 100, 0, "%").text);
	return cell;
}

#define ROW "%10s %4s %-6s %8s %6s %4s %6s %4s %4s %7s %s"

static void print_flow(const json_t *flow)
{
	char job[24], rank[24];

	snprintf(job, sizeof(job), "%lld", number_at(flow, "job"));
	snprintf(rank, sizeof(rank), "%lld", number_at(flow, "rank"));
	show_line(ROW, job, rank, text_at(flow, "owner"),
		  cell_scaled(flow, "gbps", 1000, 1, "").text,
		  cell_scaled(flow, "merged_share", 100, 0, "%").text,
		  cell_scaled(flow, "xdp_share", 100, 0, "%").text,
		  cell_scaled(flow, "loss_share", 100, 1, "%").text,
		  cell_scaled(flow, "link_window", 1, 0, "").text,
		  cell_scaled(flow, "aggregator_window", 1, 0, "").text,
		  cell_scaled(flow, "rtt_us", 1e-3, 2, "").text,
		  cell_straggler(flow).text);
}

static void print_sample(json_t *sample)
{
	json_t *flows = json_object_get(sample, "flows"), *flow;
	size_t count = json_array_size(flows), i;
	time_t now = time(NULL);
	char clock[16];

	strftime(clock, sizeof(clock), "%T", localtime(&now));
	show_line("%s  %zu flow%s", clock, count, count == 1 ? "" : "s");
	show_missing_inad(sample);
	show_line(ROW, "JOB", "RANK", "OWNER", "MBIT/S", "MERGED", "XDP",
		  "LOSS", "LINK", "AGG", "RTT-MS", "STRAGGLER");
	json_array_foreach(flows, i, flow)
		print_flow(flow);
}

/*
 * Polls for one interval. Returns 0, -EINTR if the user quit, or the poll's
 * error.
 */
static int watch_interval(struct meter *meter, u64 interval,
			  char error[INA_ERROR_BYTES])
{
	u64 gap = ina_max(interval / POLLS_PER_INTERVAL, POLL_GAP_MIN);
	u64 end = meter->first_at + interval, at = meter->first_at;
	int err = 0;

	while (!err && at < end) {
		at = ina_min(ina_max(at + gap, ina_now_ns()), end);
		err = screen_wait(at) ? meter_poll(meter, error) : -EINTR;
	}
	return err;
}

static int run(u64 interval, u64 count, bool json)
{
	char error[INA_ERROR_BYTES];
	json_t *samples = json_array();
	struct meter meter = {};
	int err;

	screen_open(!json && count != 1);
	err = meter_poll(&meter, error);
	for (u64 done = 0; !err && (!count || done < count); done++) {
		err = watch_interval(&meter, interval, error);
		if (err)
			break;
		if (json) {
			json_array_append_new(samples, meter_read(&meter));
			continue;
		}
		if (!screen_begin() && done)
			putchar('\n');
		show_report(meter_read(&meter), false, print_sample);
		if (fflush(stdout))
			break;
	}
	screen_close();
	meter_end(&meter);
	if (json && (!err || err == -EINTR))
		show_report(json_pack("{sO}", "samples", samples), true,
			    print_sample);
	json_decref(samples);
	return err && err != -EINTR ? show_failure(err, error) : 0;
}

static u64 read_interval(const char *text)
{
	return cli_seconds("--interval", text, 0.1, 3600) * 1000 * INA_MS;
}

int top_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "interval", required_argument, NULL, 'i' },
		{ "count", required_argument, NULL, 'c' },
		{ "once", no_argument, NULL, 'o' },
		CLI_JSON_OPTION,
		CLI_LAST_OPTIONS
	};
	u64 interval = 1000 * INA_MS, count = 0;
	bool json = false;
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) >= 0) {
		if (option == 'i')
			interval = read_interval(optarg);
		else if (option == 'c')
			count = cli_number("--count", optarg, 1, UINT32_MAX);
		else if (option == 'o')
			count = 1;
		else
			json = true;
	}
	cli_no_operands(argc, argv);
	if (json && count > JSON_COUNT_MAX)
		cli_usage_error("with --json, --count must be at most %d",
				JSON_COUNT_MAX);
	return run(interval, json && !count ? 1 : count, json);
}
