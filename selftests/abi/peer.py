# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Plays the released side of a dialogue in wire/ against this build.

It needs an empty folder and a network of its own, and shares no code with ina.
A line of a dialogue, continued by indented ones, is one of:

    udp NAME PORT [TO]      a socket on loopback; it sends to TO, or else answers
    listen NAME             a Unix socket of that name, for one connection
    connect NAME [UDP]      a connection to one; its first message passes UDP
    tcp NAME PORT           a connection that carries parcels
    close NAME
    run COMMAND             starts it in a shell
    bound PORT              waits until it has that UDP port
    says REGEX              a line of its output must match
    NAME > BYTES            sends them
    NAME < BYTES            such a message must come, or have come; others may too

BYTES are words: hex, or ? for any byte, either with *COUNT; "text"; <name:COUNT>,
which remembers bytes for a later <name>; ... for any more; and check (a packet's
checksum), code (of all before, by the file "key") and digest (of a parcel's JSON).
<port> is the port that was last heard from.
"""

import hashlib
import hmac
import re
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

PATIENCE_S = 20
WORDS = 2**64
SEALS = {"check": 4, "digest": 32, "code": 32}
PARCEL_HEAD = 104


def scramble(x):
    x = (x ^ x >> 32) * 0x9E3779B97F4A7C15 % WORDS
    return (x ^ x >> 29) * 0x9E3779B97F4A7C15 % WORDS


def fold(words, first):
    terms = (
        (scramble(2 * at + 1) + word % 2**32) * (scramble(2 * at + 2) + (word % WORDS >> 32))
        for at, word in enumerate(words, first)
    )
    return sum(terms) % WORDS >> 32


def payload_sums(data):
    columns, running, upper, upper_running = [0] * 4, 0, 0, 0
    for row in struct.iter_unpack("<4Q", data):
        for k, word in enumerate(row):
            columns[k] += word
            running += columns[k] << k
            upper += word >> 32 + k
        upper_running += upper
    return [*columns, running, upper, upper_running]


def blake2b(data):
    return hashlib.blake2b(data, digest_size=32).digest()


def seal(kind, message, at):
    if kind == "digest":
        return blake2b(message[PARCEL_HEAD:])
    if kind == "code":
        return hmac.digest(blake2b(Path("key").read_bytes()), message[:at], "sha512")[:32]
    header = message[:16] + struct.pack("<I", len(message) - 64) + message[20:64]
    check = fold(struct.unpack("<8Q", header), 0) ^ fold(payload_sums(message[64:]), 8)
    return struct.pack("<I", check)


def read_exactly(source, size):
    data = b""
    while len(data) < size and (more := source.recv(size - len(data))):
        data += more
    return data


class Peer:
    def __init__(self):
        self.sockets, self.listeners, self.to, self.passes, self.heard = {}, {}, {}, {}, {}
        self.known = {}
        self.program = None

    def literal(self, word):
        if word[0] == '"':
            return word[1:-1].encode()
        if word[0] == "<":
            return self.known[word[1:-1]]
        digits, _, count = word.partition("*")
        return bytes.fromhex(digits) * int(count or 1)

    def send(self, name, words):
        message, seals = b"", []
        for word in words:
            if word in SEALS:
                seals.append((word, len(message)))
            message += bytes(SEALS[word]) if word in SEALS else self.literal(word)
        for kind, at in seals:
            message = message[:at] + seal(kind, message, at) + message[at + SEALS[kind] :]
        if name in self.to:
            self.sockets[name].sendto(message, self.to[name])
        elif name in self.passes:
            socket.send_fds(self.sockets[name], [message], [self.passes.pop(name)])
        else:
            self.sockets[name].sendall(message)

    def pattern(self, word):
        if word in SEALS:
            return f"(?P<{word}>.{{{SEALS[word]}}})".encode()
        if word == "...":
            return b".*"
        if word[0] == "?":
            return f".{{{word[2:] or 1}}}".encode()
        if found := re.fullmatch(r"<(\w+):(\d+)>", word):
            return f"(?P<{found[1]}>.{{{found[2]}}})".encode()
        return re.escape(self.literal(word))

    def receive(self, name):
        if name not in self.sockets:
            self.sockets[name] = self.listeners[name].accept()[0]
        source = self.sockets[name]
        if source.type == socket.SOCK_STREAM:
            head = read_exactly(source, PARCEL_HEAD)
            return head + read_exactly(source, int.from_bytes(head[4:8], "little"))
        message, sender = source.recvfrom(1 << 16)
        if source.type == socket.SOCK_DGRAM:
            self.to.setdefault(name, sender)
            self.known["port"] = struct.pack(">H", sender[1])
        return message

    def expect(self, name, words):
        wanted = re.compile(b"".join(map(self.pattern, words)), re.DOTALL)
        heard = self.heard.setdefault(name, [])
        deadline = time.monotonic() + PATIENCE_S
        while not (found := next(filter(None, map(wanted.fullmatch, heard)), None)):
            heard.append(self.receive(name))
            if not heard[-1] or time.monotonic() > deadline:
                raise TimeoutError("no such message came")
        heard.remove(found.string)
        self.known.update(found.groupdict())
        for kind in SEALS.keys() & found.groupdict().keys():
            if found[kind] != seal(kind, found.string, found.start(kind)):
                raise ValueError(f"its {kind} is wrong")

    def udp(self, name, port, to=None):
        self.sockets[name] = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.sockets[name].bind(("127.0.0.1", int(port)))
        if to:
            self.to[name] = ("127.0.0.1", int(to))

    def listen(self, name):
        self.listeners[name] = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.listeners[name].bind(name)
        self.listeners[name].listen()

    def connect(self, name, udp=None):
        self.sockets[name] = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.sockets[name].connect(name)
        if udp:
            self.passes[name] = self.sockets[udp].fileno()

    def tcp(self, name, port):
        self.sockets[name] = socket.create_connection(("127.0.0.1", int(port)))

    def close(self, name):
        self.sockets.pop(name).close()

    def run(self, *command):
        ours, theirs = socket.socketpair()
        with theirs:
            theirs.setblocking(True)
            line = "exec env " + " ".join(command)
            self.program = subprocess.Popen(line, shell=True, stdout=theirs, stderr=theirs)
        self.output = ours.makefile()

    def bound(self, port):
        deadline = time.monotonic() + PATIENCE_S
        while f":{int(port):04X} " not in Path("/proc/self/net/udp").read_text():
            if time.monotonic() > deadline:
                raise TimeoutError("nothing has that port")
            time.sleep(0.01)

    def says(self, *words):
        for line in self.output:
            print(line, end="")
            if re.search(" ".join(words), line):
                return
        raise EOFError("the program has ended")

    def play(self, first, *rest):
        if rest[0] == ">":
            self.send(first, rest[1:])
        elif rest[0] == "<":
            self.expect(first, rest[1:])
        else:
            getattr(self, first)(*rest)


def main(path):
    socket.setdefaulttimeout(PATIENCE_S)
    peer = Peer()
    text = Path(path).read_text()
    try:
        for line in re.finditer(r"^[a-z].*(\n[ \t].*)*", text, re.MULTILINE):
            peer.play(*line[0].split())
    except (OSError, ValueError, EOFError) as error:
        number = text.count("\n", 0, line.start()) + 1
        for message in dict.fromkeys(peer.heard.get(line[0].split()[0], [])):
            print("heard", message.hex(" ", -8))
        sys.exit(f"{path}:{number}: {error}: {line[0]}")
    finally:
        if peer.program:
            peer.program.kill()
            peer.program.wait()


if __name__ == "__main__":
    main(sys.argv[1])
