# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Acts as a peer of another version, and prints what this build answers.

usage: other_version.py ROLE VERSION

It shares no code with ina, and fills in only what all versions keep in place.
The job is number 7 with the key "released"; the cluster key is in the file "key".
"""

import hashlib
import hmac
import socket
import struct
import sys
import time
from pathlib import Path

PATIENCE_S = 30
ROOT = ("127.0.0.1", 23100)
JOINS = ("127.0.0.1", 23001)
WRONG_VERSION = 0x0F
NONCE = b"a nonce."
FLOW, GRANT = 1, 2
REASON_BYTES = 128


def udp(address=("127.0.0.1", 0)):
    peer = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    peer.bind(address)
    return peer


def ask(message, address):
    """Repeats it, since the other side may not have its port yet."""
    peer = udp()
    peer.settimeout(0.1)
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        peer.sendto(message, address)
        try:
            return peer.recv(1 << 16)
        except TimeoutError:
            continue
    sys.exit(f"no answer from {address}")


def sealed(join):
    key = hashlib.blake2b(Path("key").read_bytes(), digest_size=32).digest()
    return join[:136] + hmac.digest(key, join[:136], "sha512")[:32]


def stated(version):
    """Version 1 has zeros where later ones give their number."""
    return 0 if version == 1 else version


def rank(version):
    header = struct.pack("<4BI8s48x", version << 4 | 7, 0, 0, 1, 7, NONCE)
    hello = header + struct.pack("32s14x4B14x", b"released", *[stated(version)] * 4)
    answer = ask(hello, ROOT)
    kind, nonce, theirs = struct.unpack("<B7x8s4xI40x", answer)
    if (kind, nonce) == (WRONG_VERSION, NONCE):
        print("refused by version", theirs)


def root(version):
    peer = udp(ROOT)
    hello, sender = peer.recvfrom(1 << 16)
    print("hello of version", hello[0] >> 4)
    peer.sendto(struct.pack("<B7x8s4xI40x", WRONG_VERSION, hello[8:16], version), sender)


def host(version):
    answer = ask(sealed(struct.pack("<B15x8s8xQ128x", version << 4, NONCE, 1)), JOINS)
    if answer == sealed(answer) and (answer[0], answer[16:24]) == (WRONG_VERSION, NONCE):
        print("refused by version", answer[1])


def switch(version):
    peer = udp(JOINS)
    while True:
        join, sender = peer.recvfrom(1 << 16)
        peer.sendto(sealed(bytes([WRONG_VERSION, version]) + join[2:]), sender)


def libina(version):
    agent = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    agent.connect("agent")
    agent.send(struct.pack("<IHH", FLOW, 0, stated(version)))
    kind, *reasons = struct.unpack_from(f"<I{REASON_BYTES}s{REASON_BYTES}s", agent.recv(1 << 16))
    if kind == GRANT:
        print(*(reason.partition(b"\0")[0].decode() for reason in reasons), sep="\n")


def inad(version):
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind("new")
    listener.listen()
    Path("new").rename("agent")
    engines = []
    while True:
        engines.append(listener.accept()[0])
        engines[-1].recv(1 << 16)
        engines[-1].send(struct.pack(f"<I{2 * REASON_BYTES}xII", GRANT, 0, stated(version)))


if __name__ == "__main__":
    socket.setdefaulttimeout(PATIENCE_S)
    roles = {role.__name__: role for role in (rank, root, host, switch, libina, inad)}
    roles[sys.argv[1]](int(sys.argv[2]))
