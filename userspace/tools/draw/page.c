// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A whole plan as one page that is both HTML and XML, and needs nothing else. */
#include <stdint.h>
#include <stdlib.h>

#include <util/display.h>

#include "cluster.h"
#include "page.h"
#include "path.h"
#include "route.h"
#include "svg.h"

#define CHOSEN "#4477aa"

static const char head[] =
	"<!DOCTYPE html>\n"
	"<html xmlns='http://www.w3.org/1999/xhtml' lang='en'>\n<head>\n"
	"<meta charset='utf-8'/>\n"
	"<meta name='viewport' content='width=device-width, initial-scale=1'/>\n"
	"<title>ina plan</title>\n<style>\n"
	"body { font: 15px/1.5 sans-serif; color: #222; background: white; max-width: 64em; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }\n"
	"h2 { border-bottom: 1px solid #ccc; margin-top: 1.6em }\n"
	"table { border-collapse: collapse }\n"
	"th, td { text-align: left; padding: .1em 1.6em .1em 0; border-bottom: 1px solid #eee }\n"
	"pre, #bottleneck { background: #f5f5f5; padding: .8em 1em; white-space: pre-wrap }\n"
	"#bottleneck { border-left: 4px solid #dd2222 }\n"
	"figure { margin: 1em 0; overflow-x: auto }\n"
	"</style>\n</head>\n<body>\n";

/* Takes over @text. */
static void put(FILE *out, const char *tag, char *text)
{
	fprintf(out, "<%s>", tag);
	svg_escape(out, text, SIZE_MAX);
	fprintf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
	free(text);
}

static void put_limit(FILE *out, const char *tag, const char *lead,
		      struct whole_limit limit, const char *otherwise)
{
	put(out, tag,
	    limit.part ? must_format("%s the %s, at %s Gbit/s (%s): %s.", lead,
				     limit.part, ina_number_text(limit.gbps, 4),
				     limit.method, limit.name) :
			 plan_strdup(otherwise));
	free(limit.name);
}

static void draw_placement(FILE *out, const struct whole *whole)
{
	static const struct cluster_mark legend = { CHOSEN,
						    "chosen, and its GPUs" };
	struct cluster_mark *marks =
		must_alloc(whole->cluster->node_count, sizeof(*marks));
	struct cluster_drawing drawing = { .title = "The job's hosts",
					   .nodes = marks,
					   .legend = &legend,
					   .legend_count = 1 };

	for (u32 h = 0; h < whole->launch.hosts; h++)
		marks[whole->workers[h]] = (struct cluster_mark){
			CHOSEN, must_format("%u", whole->hosts[h].gpus)
		};
	fputs("<figure>\n", out);
	cluster_draw(out, whole->cluster, &drawing);
	fputs("</figure>\n", out);
	for (u32 h = 0; h < whole->launch.hosts; h++)
		free((char *)marks[whole->workers[h]].label);
	free(marks);
}

static void put_ranks(FILE *out, const struct whole *whole)
{
	char *cells[WHOLE_COLUMNS];

	fputs("<h2>Ranks</h2>\n<p>A host's ranks add their words in this order. The last sends for all.</p>\n<table>\n<tr>",
	      out);
	for (u32 c = 0; c < WHOLE_COLUMNS; c++)
		fprintf(out, "<th>%s</th>", whole_headings[c]);
	for (u32 r = 0; r < whole->launch.count; r++) {
		fputs("</tr>\n<tr>", out);
		whole_cells(whole, r, cells);
		for (u32 c = 0; c < WHOLE_COLUMNS; c++)
			put(out, "td", cells[c]);
	}
	fputs("</tr>\n</table>\n", out);
}

static void put_tree(FILE *out, const struct whole *whole)
{
	char *text = NULL, *routes;
	size_t size;
	FILE *report;

	fputs("<h2>Tree</h2>\n", out);
	put_limit(out, "p", "Between hosts the limit is",
		  whole_network_limit(whole),
		  "The job is on one host, and uses no network.");
	if (!whole->routes.plan)
		return;
	routes = whole_explain_routes(whole);
	put(out, "p id='routes'", must_format("The routes are %s.", routes));
	free(routes);
	fputs("<figure>\n", out);
	route_report_draw(out, whole_followed(whole));
	fputs("</figure>\n", out);
	if (whole->keeps_config)
		return;
	fputs("<details><summary>Each reducer's tree, and the baselines</summary>\n<pre>",
	      out);
	report = must(open_memstream(&text, &size));
	route_report_print(report, &whole->routes);
	fclose(report);
	for (char *rest = text; rest;) {
		svg_escape(out, strsep(&rest, "\n"), SIZE_MAX);
		fputc('\n', out);
	}
	fputs("</pre></details>\n", out);
	free(text);
}

static void put_rings(FILE *out, const struct whole *whole)
{
	fputs("<h2>Rings</h2>\n", out);
	put_limit(out, "p", "Within hosts the limit is", whole_bus_limit(whole),
		  whole->bus_count ? "No PCIe ring limits the job." :
				     "No topology was given.");
	for (u32 i = 0; i < whole->bus_count; i++) {
		const struct whole_bus *bus = whole->buses[i];
		char *hosts = whole_bus_hosts(whole, bus);

		fputs("<figure>\n", out);
		path_draw(out, &bus->job, bus->members, hosts);
		fputs("</figure>\n", out);
		free(hosts);
	}
}

void whole_write_page(FILE *out, const struct whole *whole,
		      const char *apply_line, const char *launch_line)
{
	struct whole_limit bottleneck = whole_bottleneck(whole);
	char *payload = whole_payload_phrase(whole, bottleneck);
	const struct launch *launch = &whole->launch;

	fputs(head, out);
	fprintf(out, "<h1>Plan for %u GPU%s on %u host%s</h1>\n", launch->count,
		launch->count > 1 ? "s" : "", launch->hosts,
		launch->hosts > 1 ? "s" : "");
	put_limit(out, "p id='bottleneck'", "The bottleneck is", bottleneck,
		  "No bottleneck is known.");
	if (bottleneck.part)
		put(out, "p", must_format("An allreduce gets %s.", payload));
	free(payload);
	if (apply_line)
		put(out, "pre id='apply'", plan_strdup(apply_line));
	put(out, "pre id='launch'", plan_strdup(launch_line));
	fputs("<h2>Placement</h2>\n", out);
	put(out, "p", plan_strdup(whole->placement->rule));
	draw_placement(out, whole);
	put_tree(out, whole);
	put_rings(out, whole);
	put_ranks(out, whole);
	fputs("</body>\n</html>\n", out);
}
