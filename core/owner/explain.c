// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/explain.h>

int ina_fault_errno(const struct ina_fault *fault)
{
	switch (fault->cause) {
	case INA_CAUSE_ABSENT:
	case INA_CAUSE_SILENT:
	case INA_CAUSE_LATE:
	case INA_CAUSE_STALLED:
	case INA_CAUSE_CUT_OFF:
		return -ETIMEDOUT;
	case INA_CAUSE_MTU:
		return -EMSGSIZE;
	case INA_CAUSE_MISMATCH:
		return -EBADMSG;
	case INA_CAUSE_CLOSED:
		return -EPIPE;
	case INA_CAUSE_KEY:
		return -EACCES;
	case INA_CAUSE_SIZE:
		return -EINVAL;
	case INA_CAUSE_TAKEN:
		return -EADDRINUSE;
	case INA_CAUSE_VERSION:
		return -EPROTO;
	default:
		return -ECONNABORTED;
	}
}

void ina_explain_ranks(const struct ina_handshake *hs,
		       const struct ina_ranks *ranks, ina_addr_printer *print,
		       char *text)
{
	struct ina_ranks left = *ranks;
	char addr[INA_ADDR_TEXT];

	for (u32 i = 0; i < INA_LISTED_MAX && !ina_ranks_empty(&left); i++) {
		u8 rank = ina_ranks_pop(&left);

		ina_append(text, "%srank %u", i ? ", " : "", rank);
		if (i < INA_NAMED_MAX && hs->peer[rank].port) {
			print(&hs->peer[rank], addr);
			ina_append(text, " (%s)", addr);
		}
	}
	if (!ina_ranks_empty(&left))
		ina_append(text, " and %u more", ina_ranks_count(&left));
}

static void ina_explain_kind(const struct ina_message *message, char *text)
{
	if (message->kind == INA_KIND_BROADCAST)
		ina_append(text, " as a broadcast from rank %u", message->root);
	else if (message->kind == INA_KIND_REDUCE)
		ina_append(text, " as a reduce to rank %u", message->root);
	else if (message->kind == INA_KIND_ALLGATHER)
		ina_append(text, " as an allgather");
	else if (message->kind == INA_KIND_REDUCE_SCATTER)
		ina_append(text, " as a reduce-scatter");
	else
		ina_append(text, " as an allreduce");
}

void ina_explain_mismatch(const struct ina_fault *fault, char *text)
{
	static const char *const ops[] = { "sum", "min", "max", "or", "mean" };
	static const char *const types[] = { "words", "floats", "bfloats" };

	ina_append(text, "ranks disagree on a message");
	for (int i = 0; i < 2; i++) {
		const struct ina_message *message = &fault->message[i];

		ina_append(
			text,
			"%s rank %u sent %u bytes (%s of %u-bit %s, tag %#llx)",
			i ? " but" : ":", fault->rank[i], message->bytes,
			ops[ina_min(message->op, INA_WORD_MEAN)],
			8 * message->width,
			types[ina_min(message->type, INA_WORD_BFLOAT)],
			(unsigned long long)message->tag);
		if (fault->message[0].kind || fault->message[1].kind)
			ina_explain_kind(message, text);
	}
}

void ina_explain_seconds(u32 ms, const char *verb, const char *hint, char *text)
{
	if (ms % 1000)
		ina_append(text, " %s %u ms; %s", verb, ms, hint);
	else
		ina_append(text, " %s %u s; %s", verb, ms / 1000, hint);
}

void ina_explain_cause(const struct ina_handshake *hs,
		       const struct ina_fault *fault, const char *root,
		       char *text)
{
	switch (fault->cause) {
	case INA_CAUSE_ABSENT:
		ina_explain_seconds(fault->value, "did not join within",
				    "is it running, ", text);
		ina_append(text, "and can it reach UDP port %s?", root);
		break;
	case INA_CAUSE_SILENT:
		ina_explain_seconds(
			fault->value, "sent nothing for",
			"is it running, and does the firewall let that UDP port through?",
			text);
		if (!hs->agreed)
			ina_append(
				text,
				" A rank 0 that speaks version 1 of the wire does not answer version %u either",
				INA_WIRE_VERSION);
		break;
	case INA_CAUSE_LATE:
		ina_explain_seconds(fault->value,
				    "did not send its message within",
				    "is it stopped, or busy elsewhere?", text);
		break;
	case INA_CAUSE_STALLED:
		ina_explain_seconds(fault->value,
				    "can be reached, but no data moved for",
				    "did a firewall change?", text);
		break;
	case INA_CAUSE_CUT_OFF:
		ina_explain_seconds(
			fault->value, "heard from no other rank for",
			"is its link down, did its firewall change, or have all others ended?",
			text);
		break;
	case INA_CAUSE_MTU:
		ina_append(
			text,
			" exchanges small packets but none of %u bytes; fix its path's MTU or firewall, or set a smaller MTU (INA_MTU)",
			fault->value);
		break;
	case INA_CAUSE_CLOSED:
		ina_append(text, " left the job before this message");
		break;
	case INA_CAUSE_KEY:
		ina_append(
			text,
			" was refused by rank 0 at %s: wrong key or job number; is another job on that port?",
			root);
		break;
	case INA_CAUSE_SIZE:
		ina_append(
			text,
			" was refused: it says that the job's size is %u, but rank 0 says %u",
			hs->job.size, fault->value);
		break;
	case INA_CAUSE_TAKEN:
		ina_append(
			text,
			" was refused: another process has already joined with that rank");
		break;
	case INA_CAUSE_VERSION:
		ina_append(
			text,
			" speaks version %u of ina's wire protocol, and this rank version %u; install the same ina on all hosts",
			fault->value, INA_WIRE_VERSION);
		break;
	default:
		ina_append(text, " aborted the job");
	}
}

void ina_explain_path(const struct ina_fault *fault, char *text)
{
	ina_append(text, ": the path between them");
	if (fault->cause == INA_CAUSE_MTU)
		ina_append(
			text,
			" carries small packets but none of %u bytes; fix its MTU or firewall, or set a smaller MTU (INA_MTU)",
			fault->value);
	else
		ina_explain_seconds(fault->value,
				    fault->cause == INA_CAUSE_SILENT ?
					    "carried nothing for" :
					    "carried pings but no data for",
				    "did a route or a firewall change?", text);
}

/* Adds the last hello that rank 0 refused, which may have been the absent rank's. */
static void ina_explain_refused(const struct ina_host *host,
				ina_addr_printer *print, char *text)
{
	char addr[INA_ADDR_TEXT];

	print(&host->refused, addr);
	if (host->refused_version == INA_WIRE_VERSION)
		ina_append(
			text,
			" A hello from %s had another key or job number; give all ranks the same",
			addr);
	else
		ina_append(
			text,
			" A hello from %s had version %u of the wire, not %u; install the same ina on all hosts",
			addr, host->refused_version, INA_WIRE_VERSION);
}

void ina_host_explain(const struct ina_host *host, ina_addr_printer *print,
		      char text[INA_ERROR_BYTES])
{
	const struct ina_fault copy = *ina_host_fault(host), *fault = &copy;
	char root[INA_ADDR_TEXT];

	ina_read_once(fault);
	text[0] = '\0';
	if (fault->cause == INA_CAUSE_MISMATCH) {
		ina_explain_mismatch(fault, text);
		return;
	}
	print(&host->hs.job.root, root);
	ina_explain_ranks(&host->hs, &fault->ranks, print, text);
	if (ina_fault_is_path(fault))
		ina_explain_path(fault, text);
	else
		ina_explain_cause(&host->hs, fault, root, text);
	if (fault->cause == INA_CAUSE_ABSENT && host->refused.port)
		ina_explain_refused(host, print, text);
}
