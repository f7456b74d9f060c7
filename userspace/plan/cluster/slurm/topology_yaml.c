// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Slurm's topology.yaml: a list of topologies, of which the cluster's default
 * is read. Its switches and blocks become the records of a topology.conf.
 */
#include <stdlib.h>
#include <strings.h>
#include <yaml.h>

#include <util/display.h>
#include <util/macros.h>

#include "record.h"
#include "topology.h"
#include "topology_yaml.h"

/* libyaml's time grows with the square of the nesting depth of [ and {. */
#define DEPTH_MAX 32
#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

struct file {
	struct cluster_reader *reader;
	yaml_document_t document;
};

/*
 * True if the first line that is not blank or a comment begins a list, a
 * document or a key.
 */
bool slurm_is_yaml(const char *text)
{
	for (;; text += strcspn(text, "\r\n")) {
		text += strspn(text, " \t\r\n");
		if (*text != '#')
			break;
	}
	if (*text == '[')
		return strstr(text, "topology");
	return *text == '-' || !strncmp(text, "%YAML", 5) ||
	       (*text && text[strspn(text, KEY_LETTERS)] == ':');
}

static yaml_node_t *node_at(struct file *file, int index)
{
	return yaml_document_get_node(&file->document, index);
}

static void point_at(struct file *file, const yaml_node_t *node)
{
	file->reader->line = node->start_mark.line + 1;
}

static const char *text_of(const yaml_node_t *node)
{
	return node && node->type == YAML_SCALAR_NODE ?
		       (const char *)node->data.scalar.value :
		       NULL;
}

static bool is_one_of(const yaml_node_t *node, const char *a, const char *b,
		      const char *c)
{
	const char *text = text_of(node);

	return text && (!strcasecmp(text, a) || !strcasecmp(text, b) ||
			!strcasecmp(text, c));
}

/* NULL if @mapping is none, lacks @key, or gives it no value. */
static yaml_node_t *member(struct file *file, const yaml_node_t *mapping,
			   const char *key)
{
	if (!mapping || mapping->type != YAML_MAPPING_NODE)
		return NULL;
	for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
	     pair < mapping->data.mapping.pairs.top; pair++) {
		yaml_node_t *value = node_at(file, pair->value);

		if (!strcmp(text_of(node_at(file, pair->key)) ?: "", key))
			return is_one_of(value, "", "~", "null") ? NULL : value;
	}
	return NULL;
}

static u32 length_of(const yaml_node_t *list)
{
	return list && list->type == YAML_SEQUENCE_NODE ?
		       list->data.sequence.items.top -
			       list->data.sequence.items.start :
		       0;
}

static yaml_node_t *item_of(struct file *file, const yaml_node_t *list,
			    u32 index)
{
	return node_at(file, list->data.sequence.items.start[index]);
}

static int read_entry(struct file *file, const yaml_node_t *entry, bool block)
{
	const char *keys[][2] = {
		{ block ? "block" : "switch",
		  block ? "BlockName" : "SwitchName" },
		{ "nodes", "Nodes" },
		{ "children", "Switches" },
	};
	struct slurm_pair pairs[ARRAY_SIZE(keys)];
	struct slurm_record record = { .pairs = pairs };
	int err;

	point_at(file, entry);
	for (u32 i = 0; i < ARRAY_SIZE(keys); i++) {
		const yaml_node_t *value = member(file, entry, keys[i][0]);

		if (!value && i)
			continue;
		if (!text_of(value))
			return reader_fail(
				file->reader, "\"%s\" must be %s", keys[i][0],
				i ? "one host list, such as n[1-4],n9" :
				    "given in each entry, as a name");
		pairs[record.count++] =
			(struct slurm_pair){ keys[i][1], text_of(value) };
	}
	/* Aliases can make one long value be parsed many times. */
	err = slurm_count_bytes(file->reader, &record, 1);
	if (!err && strlen(pairs->value) > HOSTLIST_NAME_MAX)
		err = reader_fail(file->reader, "a name has at most %d bytes",
				  HOSTLIST_NAME_MAX);
	return err ?: slurm_save_switch(file->reader, &record);
}

static int read_topology(struct file *file, const yaml_node_t *topology)
{
	const yaml_node_t *tree = member(file, topology, "tree");
	const yaml_node_t *block = member(file, topology, "block");
	const yaml_node_t *flat = member(file, topology, "flat");
	const yaml_node_t *list =
		member(file, tree ?: block, tree ? "switches" : "blocks");
	bool is_flat = flat && !is_one_of(flat, "false", "no", "off");
	int err = 0;

	point_at(file, topology);
	if (!!tree + !!block + is_flat != 1)
		return reader_fail(
			file->reader,
			"the topology needs exactly one of tree, block and flat; rings and tori are not read");
	if (!is_flat && !length_of(list))
		return reader_fail(file->reader,
				   "the topology has no list of %s",
				   tree ? "switches" : "blocks");
	for (u32 i = 0; !err && i < length_of(list); i++)
		err = read_entry(file, item_of(file, list, i), block);
	return err;
}

static int read_document(struct file *file)
{
	const yaml_node_t *list = yaml_document_get_root_node(&file->document);
	const yaml_node_t *chosen = NULL;
	const char *name;

	for (u32 i = 0; !chosen && i < length_of(list); i++)
		if (is_one_of(member(file, item_of(file, list, i),
				     "cluster_default"),
			      "true", "yes", "on"))
			chosen = item_of(file, list, i);
	if (!chosen && length_of(list))
		chosen = item_of(file, list, 0);
	name = text_of(member(file, chosen, "topology"));
	if (!name)
		return reader_fail(
			file->reader,
			"this YAML is not Slurm's topology.yaml, a list of \"- topology: NAME\"; from kubectl, give -o json");
	if (length_of(list) > 1)
		cluster_assume(file->reader->cluster,
			       "%s has %u topologies, and only %.64s is read",
			       file->reader->path, length_of(list),
			       ina_is_displayable(name) ? name : "?");
	return read_topology(file, chosen);
}

static void open_parser(yaml_parser_t *parser, const char *text)
{
	if (!yaml_parser_initialize(parser))
		must(NULL);
	yaml_parser_set_input_string(parser, (const u8 *)text, strlen(text));
}

/* Finds every fault of syntax, so that loading can fail only on an alias. */
static int check_syntax(struct cluster_reader *reader, const char *text)
{
	yaml_event_type_t type = YAML_NO_EVENT;
	int depth = 0, documents = 0, err = 0;
	yaml_parser_t parser;
	yaml_event_t event;

	open_parser(&parser, text);
	while (!err && type != YAML_STREAM_END_EVENT) {
		if (!yaml_parser_parse(&parser, &event)) {
			reader->line = parser.error == YAML_READER_ERROR ?
					       0 :
					       parser.problem_mark.line + 1;
			err = reader_fail(reader, "not valid YAML: %s",
					  parser.problem ?: "out of memory");
			break;
		}
		type = event.type;
		depth += type == YAML_SEQUENCE_START_EVENT ||
			 type == YAML_MAPPING_START_EVENT;
		depth -= type == YAML_SEQUENCE_END_EVENT ||
			 type == YAML_MAPPING_END_EVENT;
		documents += depth == 1 && type == YAML_SEQUENCE_START_EVENT;
		reader->line = event.start_mark.line + 1;
		if (depth > DEPTH_MAX)
			err = reader_fail(
				reader,
				"the YAML is nested past the limit of %d",
				DEPTH_MAX);
		else if (documents > 1)
			err = reader_fail(
				reader,
				"a second YAML document begins; put all topologies in one list");
		yaml_event_delete(&event);
	}
	yaml_parser_delete(&parser);
	return err;
}

int slurm_read_yaml(struct cluster_reader *reader, const char *text)
{
	struct file file = { .reader = reader };
	int err = check_syntax(reader, text);
	yaml_parser_t parser;

	if (err)
		return err;
	reader->line = 0;
	open_parser(&parser, text);
	if (yaml_parser_load(&parser, &file.document)) {
		err = read_document(&file);
		yaml_document_delete(&file.document);
	} else {
		reader->line = parser.problem_mark.line + 1;
		err = reader_fail(reader, "not valid YAML: %s",
				  parser.problem ?: "out of memory");
	}
	yaml_parser_delete(&parser);
	return err;
}
