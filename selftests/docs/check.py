#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""check.py links|mentions|commands FILE...: prints what is wrong with the manual.

Run it at the top of the sources, with the names of all their files.

links     Every relative link of a .md file leads to a file, and to a heading there.
mentions  Every page of the manual that any file names by its path exists.
commands  Every shell block of the README and the guides is run by a test, or needs
          hardware. What stands just before the block says which:

          <!-- NAME: TEST -->     TEST calls `guide_block NAME`.
          <!-- make: TEST... -->  each line is a make target that some TEST makes.
          a paragraph with **needs GPUs**, **needs real hosts** or **needs a cluster**
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NOT_SHELL = {"c", "ini", "json", "python", "text", "yaml"}
HARDWARE = re.compile(r"\*\*needs (GPUs|real hosts|a cluster)\*\*")
MARKER = re.compile(r"<!-- ([a-z-]+): (\S.*) -->")
LINK = re.compile(r"\]\(([^)\s]+)\)")
PAGE = re.compile(r"(?<![\w/.-])docs/[\w/-]+\.md\b")


@dataclass
class Block:
    line: int
    language: str
    paragraph_before: list[str]
    commands: list[str]


def read(path: Path) -> str:
    return path.read_text(errors="replace")


def parse(page: Path) -> tuple[list[tuple[int, str]], list[Block]]:
    """Splits a page into its numbered lines of prose and its fenced blocks."""
    prose: list[tuple[int, str]] = []
    blocks: list[Block] = []
    paragraph: list[str] = []
    inside = after_blank = False
    for number, line in enumerate(read(page).splitlines(), 1):
        if line.lstrip().startswith("```"):
            inside = not inside
            if inside:
                blocks.append(Block(number, line.strip()[3:], paragraph, []))
            paragraph = []
        elif inside:
            blocks[-1].commands.append(line)
        elif line:
            prose.append((number, line))
            paragraph = [line] if after_blank else [*paragraph, line]
        after_blank = not line
    return prose, blocks


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives the page's headings."""
    titles = (line.lstrip("#").strip() for _, line in parse(page)[0] if line[0] == "#")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(path: Path) -> Iterator[tuple[int, str]]:
    if path.suffix != ".md":
        return
    for number, line in parse(path)[0]:
        for link in LINK.findall(line):
            if re.match(r"[a-z]+:", link):
                continue
            name, _, anchor = link.partition("#")
            target = path.parent / name if name else path
            if not target.exists():
                yield number, f"{link} leads to no file"
            elif anchor and anchor not in anchors(target):
                yield number, f"{link} leads to no heading"


def mentions(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read(path).split("\n"), 1):
        for name in PAGE.findall(line):
            if not Path(name).exists():
                yield number, f"{name} does not exist"


def some_test_has(pattern: str, tests: list[str]) -> bool:
    """Whether one of the scripts matches, outside its comments."""
    paths = (Path(test) for test in tests)
    return any(re.search(rf"(?m)^[^#\n]*{pattern}", read(p)) for p in paths if p.is_file())


def why_not_run(block: Block) -> str | None:
    if block.language != "sh":
        return "give the block its language, which for commands is sh"
    if HARDWARE.search(" ".join(block.paragraph_before)):
        return None
    marker = MARKER.fullmatch("".join(block.paragraph_before[-1:]))
    if not marker:
        return "no test runs these commands, and they are not marked as needing hardware"
    name, tests = marker[1], marker[2].split()
    if name != "make":
        taken = some_test_has(rf"\bguide_block {name}(?![\w-])", tests)
        return None if taken else f"{marker[2]} does not call guide_block {name}"
    for command in block.commands:
        make = re.fullmatch(r"(?:sudo )?make ([\w-]+)(?: +#.*)?", command)
        if not make or not some_test_has(rf"make( .*)? {make[1]}(?![\w-])", tests):
            return f"{marker[2]} does not run: {command}"
    return None


def commands(path: Path) -> Iterator[tuple[int, str]]:
    if path != Path("README.md") and path.parent != Path("docs/guides"):
        return
    prose, blocks = parse(path)
    for number, line in prose:
        if line.startswith(("    ", "\t")):
            yield number, "put code in a fenced block"
    for block in blocks:
        if block.language not in NOT_SHELL and (reason := why_not_run(block)):
            yield block.line, reason


def main() -> int:
    checks = {check.__name__: check for check in (links, mentions, commands)}
    if len(sys.argv) < 3 or sys.argv[1] not in checks:
        print(__doc__, file=sys.stderr)
        return 2
    status = 0
    for path in filter(Path.is_file, map(Path, sys.argv[2:])):
        for number, fault in checks[sys.argv[1]](path):
            print(f"{path}:{number}: {fault}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
