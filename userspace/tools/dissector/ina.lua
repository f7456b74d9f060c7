-- SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
--
-- Wireshark dissector for ina's packets (<linux/ina_wire.h>) and inad's joins,
-- both of version 2. Of another version it shows only the number.
--
--	tshark -X lua_script:ina.lua -o ina.ports:23000-23999 -r job.pcap

local ina = Proto("ina", "In-Network Aggregation")

local VERSION, JOIN_VERSION = 2, 2
local PROOF = 32
-- In every version, this type refuses a hello or a join of another.
local WRONG_VERSION = 0x0f
local DEFAULT_PORTS = "23000-23999"
local HEADER, GRANULE, PAYLOAD_MAX, RANK_SET, ADDRESS = 64, 32, 8896, 32, 20
-- A join is told by its length: a packet's is always a multiple of GRANULE.
local JOIN = 168
local LIVENESS_MAGIC, LIVENESS = 0xe1, 136
local ENDPOINTS_MAX, ENDPOINT_LIST = 16, 132

local function numbered(first, list)
	local names = {}

	for i, name in ipairs(list) do
		names[first + i - 1] = name
	end
	return names
end

local types = numbered(16 * VERSION, { "Contribution", "Result", "Query", "Status", "Probe", "Ping",
	"Abort", "Hello", "Wait", "Welcome", "Refuse", "Wake", "Shares", "Layout", "Test" })
local test_steps = numbered(1, { "request", "echo", "reflection", "confirmation" })
local operations = numbered(0, { "sum", "min", "max", "or", "mean" })
local word_types = numbered(0, { "int", "float", "bfloat" })
local kinds = numbered(0, { "allreduce", "broadcast", "reduce", "allgather", "reduce-scatter",
			    "pipelined broadcast", "pipelined reduce" })
local FIRST_PIPELINED = 5
local breaks = numbered(0, { "nothing", "data", "full packets", "all packets" })
local causes = numbered(0, { "none", "absent", "silent", "late", "MTU", "mismatch", "closed",
			     "aborted", "key", "size", "taken", "stalled", "version", "cut off" })
local join_types = numbered(16 * JOIN_VERSION, { "Join", "Leave", "Challenge", "Answer", "Wrong key",
	"Check", "Reflect", "Reflected", "Echo" })
local join_statuses = numbered(0, { "accepted", "key", "full", "size", "address", "loop",
	"peer", "user", "sessions", "version" })

types[WRONG_VERSION] = "Version"
join_types[WRONG_VERSION] = "Wrong version"

-- name, mask, label, and the types in which the bit means that, if not all
local flags = {
	{ "via", 0x01, "Has been through a switch endpoint" },
	{ "ecn", 0x02, "Met congestion" },
	{ "collided", 0x04, "Another fragment wanted its slot", except = "Status" },
	{ "duplicate", 0x04, "The contribution came twice", "Status" },
	{ "bypass", 0x08, "Takes no slot", "Contribution" },
	{ "shuns", 0x08, "The reducer is not using its endpoint", "Result" },
	{ "poll", 0x08, "Wants a hello at once", "Wait" },
	{ "meeting", 0x08, "Wants an answer of full size", "Ping" },
	{ "missing", 0x08, "Later contributions came, but not this one", "Status" },
	{ "no_payload", 0x08, "A rank answers with a status alone", "Query" },
	{ "sparse", 0x08, "Integers of zeros may be header-only", "Probe" },
	{ "repeat", 0x10, "Resent, or an answer", except = "Status" },
	{ "made", 0x10, "The result has been sent, and can be had again", "Status" },
	{ "merged", 0x20, "Merged into one packet", "Result" },
	{ "down", 0x20, "Has left the top switch", "Contribution Query" },
	{ "passed", 0x20, "The switch passed these ranks on", "Status" },
	{ "parted", 0x20, "The sender knows that the other has left", "Ping Abort" },
	{ "rerouted", 0x40, "The ranks left out send direct", "Result" },
	{ "no_way", 0x40, "The endpoint reaches only these ranks", "Status" },
	{ "answered", 0x80, "A switch made it", "Result" },
	{ "ordered", 0x80, "About floats", "Query Status" },
	{ "closing", 0x80, "The sender has sent its last message", "Ping" },
	{ "spread", 0x80, "About the endpoints; header-only, an echo", "Shares" },
}

local f = {}

local function field(kind, name, ...)
	f[name] = ProtoField[kind]("ina." .. name, ...)
end

field("uint8", "type", "Type", base.HEX, types)
field("uint32", "version", "Version")
field("uint8", "flags", "Flags", base.HEX)
for _, flag in ipairs(flags) do
	field("bool", "flags." .. flag[1], flag[3], 8, nil, flag[2])
end
field("uint8", "reducer", "Reducer")
field("uint8", "endpoint", "Sender's number for the endpoint")
field("uint8", "priority", "Priority")
field("uint8", "rank", "Rank")
field("uint32", "seq", "Sequence number")
field("uint32", "job", "Job")
field("uint64", "token", "Token", base.HEX)
field("uint64", "nonce", "Nonce", base.HEX)
field("uint32", "check", "Checksum", base.HEX)
field("bool", "check.good", "Checksum is right")
field("uint32", "shape", "Shape", base.HEX)
field("uint32", "bytes", "Message length")
field("uint8", "op", "Operation", base.DEC, operations)
field("uint8", "width", "Word width")
field("uint8", "word_type", "Word type", base.DEC, word_types)
field("uint8", "kind", "Kind", base.DEC, kinds)
field("uint16", "root", "Root")
field("uint64", "serial", "Serial of the table")
field("uint32", "stamp", "Stamp of the query")
field("uint64", "sent_at", "Rank 0's clock, in ns")
field("uint32", "previous", "Earlier result of this switch")
field("bool", "note.asks", "The sender is near its deadline", 8, nil, 0x01)
field("bool", "note.checked", "The sender has checked its paths", 8, nil, 0x02)
field("uint8", "note.reducer", "Reducer of the sender's oldest fragment")
field("uint8", "note.broken", "The path drops", base.DEC, breaks)
field("uint8", "note.peer", "Its other end, or the sender for all paths")
field("uint32", "part", "Part")
field("uint32", "cause", "Cause", base.DEC, causes)
field("uint64", "tag", "Tag", base.HEX)
field("uint64", "posted", "First fragment not posted")
field("uint64", "cookie", "Cookie", base.HEX)
field("string", "ranks", "Ranks")
field("uint16", "ranks.count", "Count")
field("uint8", "ranks.member", "Member")
field("uint16", "payload_len", "Payload length")
field("bytes", "words", "Words")
field("double", "value", "Value")
field("uint8", "blocks.fragments", "Fragments in a block, at most")
field("bool", "blocks.spread", "Short messages have smaller blocks")
field("bool", "blocks.direct", "Most fragments go by no switch endpoint")
field("bool", "endpoints.spreads", "Routes follow the capacities")
field("uint8", "endpoints.count", "Endpoints")
field("uint16", "endpoints.common", "Those that all ranks list", base.HEX)
field("uint32", "endpoints.id", "Endpoint", base.HEX)
field("uint32", "endpoints.capacity", "Capacity, in thousandths of a link")
field("uint32", "endpoints.carried", "Carried when overloaded, in thousandths of a link")
field("string", "labels", "Groups of the sender, outermost first")
field("uint32", "layout.ranks", "Ranks that send")
field("string", "layout", "Order of additions")
field("uint32", "test.step", "Step of a fast path's test", base.DEC, test_steps)
field("uint32", "size", "Ranks in the job")
field("uint16", "payload_max", "Largest payload")
field("bytes", "proof", "Proof of the key")
field("uint16", "hello.parts", "Parts of the welcome held", base.HEX)
field("bytes", "terms.token", "Token, masked")
field("uint32", "terms.first_seq", "First sequence number")
field("uint16", "terms.window", "Window bound")
field("uint16", "terms.columns", "Columns")
field("uint16", "terms.dedicated", "Last ranks that only reduce")
field("string", "reducers", "Reducer of each column")
field("string", "peer", "Peer")
field("uint32", "fault.value", "Value")
field("uint32", "fault.relayed", "Cause that the application gave")
field("string", "fault.ranks", "Ranks at fault")
field("uint16", "fault.rank", "Message of rank")
field("uint8", "join.type", "Type", base.HEX, join_types)
field("uint8", "liveness.bounce", "Sent back in the rank's place", base.DEC,
      numbered(0, { "no", "its process exists", "its process has ended" }))
field("uint8", "liveness.flags", "Flags", base.HEX)
field("uint8", "liveness.to", "To rank")
field("uint16", "liveness.step", "Step of the agreement")
field("uint8", "join.status", "Status", base.DEC, join_statuses)
field("uint8", "join.reflected_by", "Reflected by", base.DEC,
	numbered(0, { "XDP", "XDP on the first CPU", "a socket", "a socket; XDP is given up" }))
field("uint8", "join.height", "Height")
field("uint64", "join.session", "Session", base.HEX)
field("uint64", "join.challenge", "Challenge", base.HEX)
field("uint64", "join.counter", "Counter")
field("uint64", "join.serial", "Serial")
field("uint32", "join.uid", "User")
field("uint32", "join.jobs", "Jobs at the switch")
field("uint64", "join.plan", "Plan", base.HEX)
field("uint32", "join.weight", "Weight")
field("uint32", "join.quota", "Quota")
field("uint32", "join.priority_max", "Highest priority")
field("string", "join.address", "Address for fragments")

local all_fields = {}
for _, one in pairs(f) do
	table.insert(all_fields, one)
end
ina.fields = all_fields

local malformed = ProtoExpert.new("ina.malformed", "Malformed packet", expert.group.MALFORMED,
				  expert.severity.ERROR)
local damaged = ProtoExpert.new("ina.damaged", "Wrong checksum", expert.group.CHECKSUM,
				expert.severity.ERROR)
local other_version = ProtoExpert.new("ina.other_version", "Another version of ina",
				      expert.group.UNDECODED, expert.severity.WARN)
ina.experts = { malformed, damaged, other_version }

-- Extracts a bit field by arithmetic, since Lua's bit operators vary by version.
local function bits(value, first, count)
	return math.floor(value / 2 ^ first) % math.floor(2 ^ count)
end

-- The checksum of include/core/packet.h and payload.h. UInt64 wraps as C's u64 does.
local GOLDEN = UInt64(0x7f4a7c15, 0x9e3779b9)

local function scramble(number)
	local x = UInt64(number) * GOLDEN

	return x:bxor(x:rshift(29)) * GOLDEN
end

local function digest(words, first)
	local sum = UInt64(0)

	for i, word in ipairs(words) do
		local position = first + i - 1

		sum = sum + (scramble(2 * position + 1) + UInt64(word:lower())) *
			(scramble(2 * position + 2) + UInt64(word:higher()))
	end
	return sum:rshift(32)
end

local function check_of(tvb)
	local header, zero = {}, UInt64(0)
	local sums = { zero, zero, zero, zero, zero, zero, zero, zero }

	for i = 1, 8 do
		header[i] = tvb(8 * i - 8, 8):le_uint64()
	end
	header[3] = UInt64(tvb:len() - HEADER, header[3]:higher())
	for row = HEADER, tvb:len() - GRANULE, GRANULE do
		for k = 0, 3 do
			local word = tvb(row + 8 * k, 8):le_uint64()

			sums[k + 1] = sums[k + 1] + word
			sums[5] = sums[5] + sums[k + 1]:lshift(k)
			sums[6] = sums[6] + word:rshift(32 + k)
			sums[8] = sums[8]:bxor(word)
		end
		sums[7] = sums[7] + sums[6]
	end
	return digest(header, 0):bxor(digest(sums, 8)):lower()
end

-- Returns the set as text, like 0-3,7.
local function add_ranks(tree, name, range)
	local members, runs, first = {}, {}, nil
	local bytes = range:bytes()

	for rank = 0, 8 * RANK_SET do
		if rank < 8 * RANK_SET and bits(bytes:get_index(bits(rank, 3, 5)), rank % 8, 1) == 1 then
			table.insert(members, rank)
			first = first or rank
		elseif first then
			table.insert(runs, first == rank - 1 and first or first .. "-" .. rank - 1)
			first = nil
		end
	end
	local text = #runs > 0 and table.concat(runs, ",") or "none"
	local item = tree:add(f[name], range, text)

	if name == "ranks" then
		item:add(f["ranks.count"], range, #members):set_generated()
		for _, rank in ipairs(members) do
			item:add(f["ranks.member"], range, rank):set_hidden()
		end
	end
	return text, item
end

local function address_text(range)
	local port = range:range(16, 2):uint()

	if range:range(0, 12):bytes():tohex() == "00000000000000000000FFFF" then
		return tostring(range:range(12, 4):ipv4()) .. ":" .. port
	end
	return "[" .. tostring(range:range(0, 16):ipv6()) .. "]:" .. port
end

local function add_flags(tree, range, kind)
	local item, set = tree:add(f.flags, range), {}

	for _, flag in ipairs(flags) do
		if (flag[4] or kind):find(kind) and flag.except ~= kind then
			item:add(f["flags." .. flag[1]], range)
			if math.floor(range:uint() / flag[2]) % 2 == 1 then
				table.insert(set, flag[1])
			end
		end
	end
	local text = #set > 0 and " [" .. table.concat(set, ", ") .. "]" or ""

	item:append_text(text)
	return text
end

-- Returns the type of a message's words and their size, from its descriptor (shape).
local function words_of(shape)
	if bits(shape, 26, 3) == 7 then
		return 2, 2
	end
	return bits(shape, 28, 1), ({ 2, 4, 8, 2 })[bits(shape, 26, 2) + 1]
end

local function add_shape(tree, range)
	local shape, item = range:le_uint(), tree:add_le(f.shape, range)
	local bytes, op, kind = 2 * bits(shape, 0, 23), bits(shape, 23, 3), bits(shape, 29, 3)
	local word_type, width = words_of(shape)

	item:add(f.bytes, range, bytes)
	item:add(f.op, range, op)
	item:add(f.width, range, width)
	item:add(f.word_type, range, word_type)
	item:add(f.kind, range, kind)
	item:append_text(string.format(" (%s: %s of %d bytes of %s%d)", kinds[kind] or "unknown",
		operations[op] or "unknown", bytes, word_types[word_type], 8 * width))
end

local function add_blocks(tree, range)
	tree:add(f["blocks.fragments"], range:range(0, 1))
	tree:add(f["blocks.spread"], range:range(1, 1))
	tree:add(f["blocks.direct"], range:range(2, 1))
end

local function add_reducers(tree, range, columns)
	local reducers = {}

	for column = 1, math.min(columns, 256) do
		reducers[column] = range:range(column - 1, 1):uint()
	end
	tree:add(f.reducers, range, table.concat(reducers, " "))
end

local function add_shares(tree, body)
	add_reducers(tree, body, 256)
end

-- In a Shares packet, the list is followed by what each endpoint has carried.
local function add_endpoints(tree, body)
	local item = tree:add(f["endpoints.count"], body:range(1, 1))

	item:add(f["endpoints.spreads"], body:range(0, 1))
	item:add_le(f["endpoints.common"], body:range(2, 2))
	for i = 0, math.min(body:range(1, 1):uint(), ENDPOINTS_MAX) - 1 do
		local endpoint = item:add_le(f["endpoints.id"], body:range(4 + 4 * i, 4))

		endpoint:add_le(f["endpoints.capacity"], body:range(4 + 4 * (ENDPOINTS_MAX + i), 4))
		if body:len() > ENDPOINT_LIST then
			endpoint:add_le(f["endpoints.carried"], body:range(ENDPOINT_LIST + 4 * i, 4))
		end
	end
end

-- In a stalled job, a ping carries what its sender's liveness probes have found.
local function add_note(tree, range)
	local note = range:range(0, 1)

	if note:uint() == 0 then
		return
	end
	tree:add(f["note.asks"], note)
	tree:add(f["note.checked"], note)
	tree:add(f["note.reducer"], range:range(1, 1))
	if bits(note:uint(), 1, 1) == 1 then
		tree:add(f["note.broken"], range:range(2, 1))
		tree:add(f["note.peer"], range:range(3, 1))
	end
end

-- Decodes a 16-bit float: fraction_bits is 10 for float16, and 7 for bfloat16.
local function short_float(word, fraction_bits)
	local fraction, exponent = bits(word, 0, fraction_bits), bits(word, fraction_bits, 15 - fraction_bits)
	local bias, sign = 2 ^ (14 - fraction_bits) - 1, word >= 0x8000 and -1 or 1

	if exponent > 2 * bias then
		return fraction == 0 and sign * math.huge or 0 / 0
	end
	return sign * (math.min(exponent, 1) + fraction / 2 ^ fraction_bits) *
		2 ^ (math.max(exponent, 1) - bias)
end

local function add_words(tree, body, shape)
	local item, word_type, width = tree:add(f.words, body), words_of(shape)

	for at = 0, word_type == 0 and -1 or body:len() - width, width do
		local word = body:range(at, width)

		item:add(f.value, word, width > 2 and word:le_float() or
			 short_float(word:le_uint(), word_type == 2 and 7 or 10))
	end
end

local function add_greeting(tree, body)
	local labels = {}

	for level = 1, 8 do
		local label = body:range(4 * level - 4, 4):le_uint()

		if label == 0 then
			break
		end
		labels[level] = string.format("0x%08x", label)
	end
	tree:add(f.labels, body:range(0, 32), #labels > 0 and table.concat(labels, " ") or "none")
	add_reducers(tree, body:range(32, 256), 256)
	tree:add(f["blocks.direct"], body:range(288, 1))
	add_endpoints(tree, body:range(292, ENDPOINT_LIST))
end

-- Shows the ranks in their order, with each group in brackets: (0 2) (1 3) 4.
local function add_layout(tree, body, ranks)
	local order, parts, before = {}, {}, 0

	ranks = math.min(ranks, 256)
	for rank = 0, ranks - 1 do
		order[body:range(rank, 1):uint()] = rank
	end
	for at = 0, ranks - 1 do
		local after = at == ranks - 1 and 0 or
			bits(body:range(256 + bits(at, 1, 7), 1):uint(), at % 2 * 4, 4)

		table.insert(parts, string.rep("(", after - before) .. (order[at] or "?") ..
			     string.rep(")", before - after))
		before = after
	end
	tree:add(f.layout, body, table.concat(parts, " "))
end

-- Returns the rest of a handshake's payload, if there is any.
local function add_proof(tree, body)
	tree:add(f.proof, body:range(0, PROOF))
	return body:len() > PROOF and body:range(PROOF) or nil
end

local function add_only_proof(tree, body)
	add_proof(tree, body)
end

local function add_hello(tree, body)
	add_proof(tree, body)
	tree:add_le(f.cookie, body:range(32, 8))
	tree:add_le(f.size, body:range(40, 2))
	tree:add_le(f.payload_max, body:range(42, 2))
	tree:add_le(f["hello.parts"], body:range(44, 2))
	tree:add(f.version, body:range(46, 1))
end

local function add_terms(tree, body)
	body = add_proof(tree, body)
	tree:add(f["terms.token"], body:range(0, 8))
	tree:add_le(f["terms.first_seq"], body:range(8, 4))
	tree:add_le(f.payload_max, body:range(12, 2))
	tree:add_le(f["terms.window"], body:range(14, 2))
	tree:add_le(f.size, body:range(16, 2))
	tree:add_le(f["terms.columns"], body:range(18, 2))
	tree:add_le(f["terms.dedicated"], body:range(20, 2))
	add_blocks(tree, body:range(22, 3))
	add_reducers(tree, body:range(32, 256), body:range(18, 2):le_uint())
end

local function add_peers(tree, body, part)
	body = add_proof(tree, body)
	for i = 0, 15 do
		local range = body:range(i * ADDRESS, ADDRESS)

		if range:range(16, 2):uint() ~= 0 then
			tree:add(f.peer, range, address_text(range))
				:append_text(string.format(" (rank %d)", 16 * (part - 1) + i))
		end
	end
end

local function add_fault(tree, body)
	local cause = causes[body:range(0, 4):le_uint()]

	tree:add_le(f.cause, body:range(0, 4))
	tree:add_le(f["fault.value"], body:range(4, 4))
	tree:add_le(f["fault.relayed"], body:range(92, 4))
	add_ranks(tree, "fault.ranks", body:range(8, RANK_SET))
	for i = 0, cause == "mismatch" and 1 or -1 do
		local item = tree:add_le(f["fault.rank"], body:range(88 + 2 * i, 2))
		local message = body:range(40 + 24 * i, 24)

		item:add_le(f.tag, message:range(0, 8))
		item:add_le(f.bytes, message:range(12, 4))
		item:add(f.op, message:range(16, 1))
		item:add(f.width, message:range(17, 1))
		item:add(f.kind, message:range(20, 1))
		item:add(f.word_type, message:range(21, 1))
		item:add_le(f.root, message:range(22, 2))
	end
	return " cause=" .. (cause or "unknown")
end

-- For each type: the fields in the header's byte 2, byte 3, shape and tag, and
-- what its rank set means. For the payload, read is the decoder, length the fixed
-- length, and least the minimum length of one that is not empty.
local layouts = {
	Contribution = { "reducer", "priority", "shape", "tag", "summed", read = add_words },
	Result = { "reducer", "rank", "shape", "tag", "to be copied to", read = add_words },
	Query = { "reducer", "rank", "stamp", nil, length = 0 },
	Status = { "reducer", "rank", "stamp", nil, "not awaited", length = 0 },
	Probe = { "endpoint", "rank", nil, nil, "reached by the switch" },
	Ping = { nil, "rank", nil, "posted", least = 424, read = add_greeting },
	Abort = { nil, "rank", nil, "posted", length = 96, read = add_fault },
	Hello = { nil, "rank", handshake = true, length = 64, read = add_hello },
	Wait = { nil, nil, nil, "cookie", "joined", handshake = true, length = PROOF,
		 read = add_only_proof },
	Welcome = { nil, nil, "part", "cookie", handshake = true, length = 352, read = add_peers },
	Refuse = { nil, nil, "cause", "tag", handshake = true, length = PROOF,
		   read = add_only_proof },
	Shares = { nil, "rank", "blocks", "serial", length = 256, read = add_shares },
	Wake = { "reducer", "rank", unchecked = true },
	Layout = { nil, nil, "layout.ranks", length = 384, read = add_layout },
	Test = { nil, "rank", "test.step" },
	Version = { nil, nil, "version", handshake = true, unchecked = true },
}
local terms_layout = { length = 320, read = add_terms }
local header_only = { length = 0 }
local pipelined_layout = { "reducer", "root", "shape", "tag", "summed", read = add_words }
local spread_layout = { nil, "rank", nil, "serial", "with other endpoints", length = 256,
			read = add_endpoints }
local echo_layout = { nil, "rank", nil, "sent_at", length = 0 }
local timed_probe_layout = { "endpoint", "rank", nil, "sent_at", "reached by the switch" }

-- For a packet with @length bytes of payload.
local function layout_of(tvb, kind, length)
	if kind == "Shares" and bits(tvb(1, 1):uint(), 7, 1) == 1 then
		return length == 0 and echo_layout or spread_layout
	elseif kind == "Contribution" and bits(tvb(20, 4):le_uint(), 29, 3) >= FIRST_PIPELINED then
		return pipelined_layout
	elseif kind == "Probe" and length == 0 then
		return timed_probe_layout
	end
	return layouts[kind]
end

-- Returns the summary.
local function add_header(tree, tvb, kind, layout)
	local summary = kind

	local function add(name, range, summed_up)
		if name then
			tree:add_le(f[name], range)
		end
		if name and summed_up then
			local value = range:le_uint()

			summary = summary .. " " .. name .. "=" .. (name == "cause" and causes[value] or value)
		end
	end

	tree:add(f.type, tvb(0, 1))
	local set = add_flags(tree, tvb(1, 1), kind)

	add(layout[1], tvb(2, 1), true)
	add(layout[2], tvb(3, 1), layout[2] == "rank")
	add(layout.handshake and "job" or "seq", tvb(4, 4), true)
	add(layout.handshake and "nonce" or "token", tvb(8, 8))
	add("check", tvb(16, 4))
	if layout[3] == "shape" then
		add_shape(tree, tvb(20, 4))
	elseif layout[3] == "blocks" then
		add_blocks(tree, tvb(20, 3))
	else
		add(layout[3], tvb(20, 4), layout.handshake)
	end
	add(layout[4], tvb(24, 8))
	if kind == "Result" and set:find("repeat") then
		add("stamp", tvb(32, 4))
	elseif kind == "Result" and set:find("answered") then
		add("previous", tvb(32, 4))
		add("previous", tvb(36, 4))
	elseif kind == "Ping" then
		add_note(tree, tvb(40, 4))
	elseif layout[5] then
		local text, item = add_ranks(tree, "ranks", tvb(32, RANK_SET))

		item:append_text(" (" .. layout[5] .. ")")
		summary = summary .. " ranks=" .. text
	end
	return summary .. set
end

local function reject(tree, why)
	tree:add_proto_expert_info(malformed, why)
	return "Malformed: " .. why
end

-- For a type that this version does not have. Its high four bits are the version.
local function add_unknown(tree, range, what, ours)
	local version = bits(range:uint(), 4, 4)

	if version == 0 or version == ours then
		return reject(tree, string.format("unknown type of %s 0x%02x", what, range:uint()))
	end
	tree:add(f.version, range, version):add_proto_expert_info(other_version)
	return string.format("A %s of version %d, not of %d", what, version, ours)
end

local function add_check(tree, tvb)
	local good = check_of(tvb) == tvb(16, 4):le_uint()
	local item = tree:add(f["check.good"], tvb(16, 4), good):set_generated()

	if not good then
		item:add_proto_expert_info(damaged)
	end
end

local function add_packet(tree, tvb)
	local length = tvb:reported_len() - HEADER

	if length < 0 then
		return reject(tree, "shorter than a header")
	elseif tvb:len() < HEADER then
		return "Cut short by the capture"
	end
	local kind, part = types[tvb(0, 1):uint()], tvb(20, 4):le_uint()

	if not kind then
		return add_unknown(tree, tvb(0, 1), "packet", VERSION)
	end
	local layout = layout_of(tvb, kind, length)
	local summary = add_header(tree, tvb, kind, layout)
	local payload = kind == "Welcome" and part == 0 and terms_layout or layout

	if layout == layouts.Shares and tvb(3, 1):uint() ~= 0 or
	   (kind == "Layout" or kind == "Refuse") and length == 0 then
		payload = header_only
	end
	tree:add(f.payload_len, length):set_generated()
	if length % GRANULE ~= 0 or length > PAYLOAD_MAX or length ~= (payload.length or length) or
	   length > 0 and length < (payload.least or 0) then
		return reject(tree, string.format("%s with a payload of %d bytes", kind, length))
	end
	if tvb:len() < tvb:reported_len() then
		return summary
	end
	if not payload.unchecked then
		add_check(tree, tvb)
	end
	if payload.read and length > 0 then
		summary = summary .. (payload.read(tree, tvb(HEADER), part) or "")
	end
	return summary
end

local function add_join(tree, tvb)
	if tvb:len() < JOIN then
		return "Cut short by the capture"
	end
	local kind = join_types[tvb(0, 1):uint()]

	if not kind then
		return add_unknown(tree, tvb(0, 1), "join", JOIN_VERSION)
	end
	tree:add(f["join.type"], tvb(0, 1))
	if kind == "Wrong version" then
		tree:add(f.version, tvb(1, 1))
		return string.format("Wrong version: the switch has %d", tvb(1, 1):uint())
	end
	if kind == "Check" or kind == "Echo" or kind:find("^Reflect") then
		tree:add(f["join.reflected_by"], tvb(1, 1))
		tree:add_le(f["join.session"], tvb(16, 8))
		tree:add_le(f["join.counter"], tvb(32, 8))
		return kind
	end
	tree:add(f["join.status"], tvb(1, 1))
	tree:add(f["join.height"], tvb(2, 1))
	tree:add(f["terms.dedicated"], tvb(3, 1))
	tree:add_le(f.job, tvb(4, 4))
	tree:add_le(f.token, tvb(8, 8))
	for i, name in ipairs({ "session", "challenge", "counter", "serial" }) do
		tree:add_le(f["join." .. name], tvb(8 + 8 * i, 8))
	end
	local ranks = add_ranks(tree, "ranks", tvb(48, RANK_SET))

	tree:add(f["join.address"], tvb(80, ADDRESS), address_text(tvb(80, ADDRESS)))
	tree:add_le(f.size, tvb(100, 2))
	tree:add_le(f.payload_max, tvb(102, 2))
	tree:add_le(f["join.uid"], tvb(104, 4))
	tree:add_le(f["join.jobs"], tvb(124, 4))
	tree:add_le(f["join.plan"], tvb(128, 8))
	for i, name in ipairs({ "weight", "quota", "priority_max" }) do
		if tvb(108, 1):bitfield(8 - i, 1) == 1 then
			tree:add_le(f["join." .. name], tvb(108 + 4 * i, 4))
		end
	end
	return string.format("%s job=%d ranks=%s", kind, tvb(4, 4):le_uint(), ranks)
end

local function is_liveness(tvb)
	return tvb:len() >= LIVENESS and tvb(0, 1):uint() == LIVENESS_MAGIC and tvb(1, 1):uint() <= 2 and
	       tvb(5, 1):uint() == 0
end

local function add_liveness(tree, tvb)
	tree:add(f["liveness.bounce"], tvb(1, 1))
	tree:add(f["liveness.flags"], tvb(2, 1))
	tree:add(f.rank, tvb(3, 1))
	tree:add(f["liveness.to"], tvb(4, 1))
	tree:add_le(f["liveness.step"], tvb(6, 2))
	return string.format("Liveness rank=%d to=%d view=%s", tvb(3, 1):uint(), tvb(4, 1):uint(),
			     add_ranks(tree, "ranks", tvb(40, RANK_SET)))
end

-- A capture on a host shows a GSO or GRO batch as one datagram. Its packets
-- have one token and one size, but for a shorter last one.
local function packet_size(tvb)
	for size = HEADER, math.min(HEADER + PAYLOAD_MAX, tvb:len() - HEADER), GRANULE do
		if types[tvb(size, 1):uint()] and tvb(size + 8, 8):bytes() == tvb(8, 8):bytes() then
			return size
		end
	end
end

local function add_one(root, tvb)
	local tree = root:add(ina, tvb())
	local add = is_liveness(tvb) and add_liveness or tvb:reported_len() == JOIN and add_join or add_packet
	local summary = add(tree, tvb)

	tree:append_text(", " .. summary)
	return summary
end

local function dissect(tvb, pinfo, root)
	local size, length = packet_size(tvb), tvb:len()
	local summary = add_one(root, size and tvb(0, size):tvb() or tvb)

	if size then
		for at = size, length - 1, size do
			local cut = length < tvb:reported_len() and length - at < size

			if not cut then
				add_one(root, tvb(at, math.min(size, length - at)):tvb())
			end
		end
		summary = string.format("%s, first of %d", summary, math.ceil(tvb:reported_len() / size))
	end
	pinfo.cols.protocol = "INA"
	pinfo.cols.info = summary
	return length
end

ina.dissector = dissect

-- Ranks on loopback probe each other from ports outside the range.
ina:register_heuristic("udp", function(tvb, pinfo, root)
	return is_liveness(tvb) and dissect(tvb, pinfo, root) > 0
end)

local udp_ports, ports = DissectorTable.get("udp.port"), DEFAULT_PORTS

ina.prefs.ports = Pref.range("UDP ports", DEFAULT_PORTS, "As in inad.conf", 65535)
udp_ports:add(ports, ina)

function ina.prefs_changed()
	udp_ports:remove(ports, ina)
	ports = ina.prefs.ports
	udp_ports:add(ports, ina)
end
