#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Checks that the C files follow the layout that CONTRIBUTING.md describes.

A file depends on another if it includes it, or if its object uses a symbol that
the other's defines. x.c and x.h count as one. Run it in the top folder.
"""

import argparse
import graphlib
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Graph = dict[str, dict[str, str]]  # user -> used -> the include or symbol

FILES_MAX = 25
PRODUCT = ("include", "core", "kmod", "bpf", "userspace")
CORE = ("uapi", "core")
BASE = (*CORE, "ina", "util")
TOOLS = (*BASE, "control", "lib", "plan")
# Each part, and the parts that it may use.
PARTS = {
    "uapi": (),
    "ina": ("uapi",),
    "core": ("uapi",),
    "xdp": CORE,
    "kmod": (*CORE, "xdp"),
    "bpf": (*CORE, "xdp"),
    "util": BASE,
    "control": BASE,
    "lib": (*BASE, "control/rank"),
    "mpi": BASE,
    "nccl": BASE,
    "inad": (*BASE, "xdp", "control"),
    "plan": BASE,
    "tools": TOOLS,
    "examples": ("uapi", "ina"),
    "bench": (*TOOLS, "tools", "inad", "xdp", "bpf"),
}


def unit(path: str) -> str:
    """include/core/x.h and core/x.c are both core/x."""
    return re.sub(r"^(include|userspace)/|(\.bpf)?\.(c|cc|h)$", "", path)


def within(name: str, folder: str) -> bool:
    return f"{name}/".startswith(f"{folder}/")


def may_use(user: str, used: str) -> bool:
    part = user.split("/")[0]
    return any(within(used, other) for other in (part, *PARTS.get(part, ())))


def includes(files: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    for path, text in files.items():
        top = "kmod" if path.startswith("kmod/") else "userspace"
        for quote, name in re.findall(r'^#\s*include\s*([<"])([^>"]+)', text, re.MULTILINE):
            beside = [os.path.dirname(path)] if quote == '"' else []
            places = (os.path.normpath(f"{at}/{name}") for at in (*beside, "include", top))
            found = next((place for place in places if os.path.isfile(place)), None)
            if found:
                yield path, found, f"#include {name}"


def calls(files: dict[str, str], objects: Path) -> Iterator[tuple[str, str, str]]:
    sources = {str(objects / f"{path[:-2]}.o"): path for path in files if path.endswith(".c")}
    built = [name for name in sources if os.path.exists(name)]
    if not built:
        return
    defined, used = defaultdict(list), []
    for line in subprocess.check_output(["nm", "-APg", *built], text=True).splitlines():
        name, _, rest = line.rpartition(": ")
        symbol, kind = rest.split()[:2]
        if kind == "U":
            used.append((sources[name], symbol))
        else:
            defined[symbol].append(sources[name])
    # libina's public calls, and the arithmetic that the core leaves to its drivers.
    interface = "".join(text for path, text in files.items() if path.startswith("include/"))
    declared = set(re.findall(r"(\w+)\(", interface))
    for path, symbol in used:
        # Of several programs' definitions, the nearest is meant.
        found = max(
            (other for other in defined[symbol] if may_use(unit(path), unit(other))),
            key=lambda other: len(os.path.commonpath([path, other])),
            default="",
        )
        if not found and symbol not in declared and not symbol.startswith("MPI_"):
            found = next(iter(defined[symbol]), "")
        if found:
            yield path, found, symbol


def circles(graph: Graph) -> Iterator[str]:
    graph = {user: dict(used) for user, used in graph.items()}
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            ring = error.args[1][::-1]
        else:
            return
        steps = [f"{user} uses {to} ({graph[user][to]})" for user, to in zip(ring, ring[1:])]
        yield "a circle: " + "; ".join(steps)
        del graph[ring[-2]][ring[-1]]


def sibling_folders(graph: Graph) -> Graph:
    """Dependencies between folders that lie side by side."""
    folders: Graph = defaultdict(dict)
    for user, used in graph.items():
        for to in used:
            ours, theirs = user.split("/")[:-1], to.split("/")[:-1]
            for depth, (one, other) in enumerate(zip(ours, theirs), 1):
                if one != other:
                    pair = ["/".join(parts[:depth]) + "/" for parts in (ours, theirs)]
                    folders[pair[0]][pair[1]] = f"{user} needs {to}"
                    break
    return folders


def wrong_directions(graph: Graph) -> Iterator[str]:
    for user, used in graph.items():
        for to, how in used.items():
            if not may_use(user, to):
                yield f"{user} uses {to} ({how}), against the layout's direction"


def folder_faults(files: dict[str, str], graph: Graph) -> Iterator[str]:
    """A folder's main header lists what it uses, other than its own files and the base."""
    folders = defaultdict(list)
    for path in files:
        if path.startswith(PRODUCT) and not path.startswith(("include/uapi", "include/ina")):
            folders[os.path.dirname(path)].append(path)
    for folder, paths in folders.items():
        if len(paths) > FILES_MAX:
            yield f"{folder} has {len(paths)} C files, and the limit is {FILES_MAX}"
        if within(folder, "core"):
            continue
        lists = re.findall(r"May use:([^.]*)\.", "".join(files[path] for path in paths))
        if len(lists) != 1:
            yield f'{folder} needs one main header, with a "May use:" sentence'
            continue
        name = unit(folder)
        allowed = [*BASE, name, *re.findall(r"[\w/]+", lists[0])]
        for user in (user for user in graph if os.path.dirname(user) == name):
            for to, how in graph[user].items():
                above = within(name, os.path.dirname(to))
                if not above and not any(within(to, other) for other in allowed):
                    yield f'{user} uses {to} ({how}), which its "May use:" does not list'


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("objects", nargs="*", type=Path, help="such as build/obj")
    folders = parser.parse_args().objects
    files = {
        str(path): path.read_text()
        for top in (*PRODUCT, "bench", "examples")
        for path in sorted(Path(top).rglob("*"))
        if path.suffix in (".c", ".cc", ".h")
    }
    graph: Graph = defaultdict(dict)
    for edges in (includes(files), *(calls(files, folder) for folder in folders)):
        for user, to, how in edges:
            if unit(user) != unit(to):
                graph[unit(user)].setdefault(unit(to), how)
    faults = [
        *wrong_directions(graph),
        *circles(graph),
        *circles(sibling_folders(graph)),
        *folder_faults(files, graph),
    ]
    for fault in faults:
        print(fault)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
