// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Runs expat, within limits, and passes each element to the reader of its format. */
#include <errno.h>
#include <expat.h>
#include <hwloc.h>
#include <stdlib.h>

#include <plan/file.h>

#include "finish.h"
#include "hwloc_format.h"
#include "nccl_format.h"
#include "reader.h"

struct parse {
	struct path_reader reader;
	XML_Parser parser;
	int (*element)(struct path_reader *reader, const char *name,
		       const char **attributes);
	int err;
};

static int choose_format(struct parse *parse, const char *name,
			 const char **attributes)
{
	const char *version = path_attribute(attributes, "version") ?: "1";
	bool hwloc = !strcmp(name, "topology");
	long major = strtol(version, NULL, 10);
	char *error = parse->reader.error;

	if (!strcmp(name, "graphs"))
		return plan_explain(
			error, -EINVAL,
			"this is an NCCL graph of channels, not a topology");
	if (!hwloc && strcmp(name, "system"))
		return plan_explain(
			error, -EINVAL,
			"<%.40s> begins neither hwloc's <topology> nor NCCL's <system>",
			name);
	if (major != 2 && major != (hwloc ? 3 : 1))
		return plan_explain(
			error, -EINVAL,
			"version %.20s is unknown; this ina reads %s", version,
			hwloc ? "hwloc's 2 and 3" :
				"NCCL's and RCCL's 1 and 2");
	parse->element = hwloc ? path_hwloc_element : path_nccl_element;
	parse->reader.skeleton = !hwloc;
	return 0;
}

static void begin_element(void *context, const char *name,
			  const char **attributes)
{
	struct parse *parse = context;
	struct path_reader *reader = &parse->reader;

	if (reader->depth == PATH_XML_DEPTH_MAX) {
		parse->err =
			plan_explain(reader->error, -EINVAL,
				     "elements are nested past the limit of %d",
				     PATH_XML_DEPTH_MAX);
	} else {
		reader->open[reader->depth + 1] = reader->open[reader->depth];
		parse->err = reader->depth++ ?
				     parse->element(reader, name, attributes) :
				     choose_format(parse, name, attributes);
	}
	if (parse->err)
		XML_StopParser(parse->parser, XML_FALSE);
}

static void end_element(void *context, const char *name)
{
	((struct parse *)context)->reader.depth--;
}

static void refuse_entity(void *context, const char *name, int is_parameter,
			  const char *value, int length, const char *base,
			  const char *system, const char *public,
			  const char *notation)
{
	struct parse *parse = context;

	parse->err =
		plan_explain(parse->reader.error, -EINVAL,
			     "it declares an entity, which no topology needs");
	XML_StopParser(parse->parser, XML_FALSE);
}

static int parse_text(struct parse *parse, const char *path, const char *text)
{
	char *error = parse->reader.error;
	unsigned long blank_lines = 0;
	enum XML_Error code;
	bool cut;

	/* XML allows nothing before its prolog. */
	for (; *text && strchr(" \t\r\n", *text); text++)
		blank_lines += *text == '\n';
	XML_SetUserData(parse->parser, parse);
	XML_SetElementHandler(parse->parser, begin_element, end_element);
	XML_SetEntityDeclHandler(parse->parser, refuse_entity);
	if (XML_Parse(parse->parser, text, strlen(text), XML_TRUE) ==
	    XML_STATUS_OK)
		return 0;
	code = XML_GetErrorCode(parse->parser);
	cut = code == XML_ERROR_NO_ELEMENTS ||
	      code == XML_ERROR_UNCLOSED_TOKEN ||
	      code == XML_ERROR_PARTIAL_CHAR;
	if (!parse->err)
		plan_explain(error, 0, "%s (%s)",
			     !*text ? "the file is empty" :
			     cut    ? "the XML is cut short" :
				      "not valid XML",
			     XML_ErrorString(code));
	return plan_explain(
		error, -EINVAL, "%s:%lu: %s", path,
		blank_lines + XML_GetCurrentLineNumber(parse->parser), error);
}

struct path_host *path_host_parse(const char *path, const char *text,
				  char error[PLAN_ERROR_BYTES])
{
	struct path_host *host = must_alloc(1, sizeof(*host));
	struct parse parse = {
		.reader = { host, { PATH_NONE }, .error = error },
		.parser = XML_ParserCreate("UTF-8"),
	};
	int err;

	if (!parse.parser)
		abort();
	err = parse_text(&parse, path, text);
	XML_ParserFree(parse.parser);
	if (!err && path_host_finish(&parse.reader))
		err = plan_explain(error, -EINVAL, "%s: %s", path, error);
	if (!err)
		return host;
	path_host_free(host);
	return NULL;
}

struct path_host *path_host_read(const char *path, char error[PLAN_ERROR_BYTES])
{
	struct path_host *host = NULL;
	struct ina_lines lines;

	if (!plan_open(&lines, path, error))
		host = path_host_parse(path, lines.rest, error);
	ina_lines_close(&lines);
	return host;
}

struct path_host *path_host_discover(char error[PLAN_ERROR_BYTES])
{
	struct path_host *host = NULL;
	hwloc_topology_t topology;
	char *xml;
	int size;

	if (hwloc_topology_init(&topology))
		abort();
	hwloc_topology_set_io_types_filter(topology,
					   HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
	if (hwloc_topology_load(topology) ||
	    hwloc_topology_export_xmlbuffer(topology, &xml, &size, 0)) {
		plan_explain(error, 0, "hwloc cannot read this machine: %m");
	} else {
		host = path_host_parse("this machine", xml, error);
		hwloc_free_xmlbuffer(topology, xml);
	}
	hwloc_topology_destroy(topology);
	return host;
}
