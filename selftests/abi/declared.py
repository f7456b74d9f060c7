# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Prints what the headers, the netlink spec or ina_torch declare, a fact a line.

usage: declared.py headers CLANG | netlink | torch, in the top folder
"""

import ast
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

# These grow at the end, so their sizes are no promise.
GROWING = {"ina_collective", "ina_counters", "ina_info", "ina_options"}
# The wire is no promise, so ina_wire.h is not among them.
HEADERS = ["include/ina/ina.h", "include/uapi/linux/ina.h", "include/uapi/linux/ina_netlink.h"]


def output(*command, source=None):
    return subprocess.run(
        command, input=source, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def members(record):
    for node in record.get("inner", []):
        if node["kind"] == "RecordDecl":
            yield from members(node)
        elif node["kind"] == "FieldDecl" and node.get("name", "reserved") != "reserved":
            yield node["name"], node["type"]["qualType"]


def measures(node):
    """Pairs of a fact's words and a C expression for its number."""
    name = node.get("name", "")
    if node["kind"] == "EnumDecl":
        names = {entry["name"] for entry in node.get("inner", []) if "name" in entry}
        # Netlink's __X_MAX and X_MAX move with each new entry.
        yield from ((n, n) for n in names if n.startswith("INA_") and f"__{n}" not in names)
    elif node["kind"] == "RecordDecl" and "ina" in name and node.get("completeDefinition"):
        for member, kind in members(node):
            yield f"struct {name}: {kind} {member} at", f"offsetof(struct {name}, {member})"
        if name not in GROWING:
            yield f"struct {name} has size", f"sizeof(struct {name})"


def headers(clang):
    source = "".join(f'#include "{path}"\n' for path in HEADERS)
    compile_c = (clang, "-Iinclude/uapi", "-xc", "-")
    tree = json.loads(
        output(*compile_c, "-fsyntax-only", "-Xclang", "-ast-dump=json", source=source)
    )
    macros = output(*compile_c, "-dM", "-E", source=source)
    numbers = []

    yield from (f"header {path}" for path in HEADERS)
    for name, value in re.findall(r"^#define (INA_\w+|\w+_INA) (.+)", macros, re.MULTILINE):
        if value.startswith('"'):
            yield f"{name} {value}"
        else:
            numbers.append((name, name))
    for node in tree["inner"]:
        numbers += measures(node)
        if node["kind"] == "FunctionDecl":
            yield f"{node['name']} is {node['type']['qualType']}"
    prints = "".join(f'printf("{words} %lld\\n", (long long)({c}));' for words, c in numbers)
    with tempfile.TemporaryDirectory() as folder:
        program = f"{source}#include <stdio.h>\nint main(void) {{ {prints} }}"
        output(*compile_c, "-o", f"{folder}/print", source=program)
        yield from output(f"{folder}/print").splitlines()


def flatten(words, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            if key != "doc":
                yield from flatten(f"{words} {key}", inner)
    elif isinstance(value, list):
        for inner in value:
            named = isinstance(inner, dict) and "name" in inner
            yield from flatten(f"{words} {inner['name']}" if named else words, inner)
    else:
        yield f"{words} {value}".removesuffix(f" name {value}").strip()


def netlink():
    """The numbers are among the headers' facts: ina_netlink.h is made from the spec."""
    return flatten("ina", yaml.safe_load(Path("docs/netlink/ina.yaml").read_text()))


def signature(name, args):
    positional = [arg.arg for arg in args.args if arg.arg != "self"]
    defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults
    named = [*zip(positional, defaults), *zip((a.arg for a in args.kwonlyargs), args.kw_defaults)]

    yield from (f"{name} argument {i} is {arg}" for i, arg in enumerate(positional))
    yield from (f"{name} {arg}={ast.unparse(value)}" for arg, value in named if value)
    yield f"{name} requires [{' '.join(arg for arg, value in named if not value)}]"


def definition(node):
    if isinstance(node, ast.FunctionDef):
        yield from signature(node.name, node.args)
        return
    yield from (f"{node.name} is a {ast.unparse(base)}" for base in node.bases)
    for i, field in enumerate(n for n in node.body if isinstance(n, ast.AnnAssign)):
        yield f"{node.name} field {i} is {ast.unparse(field)}"
    for method in node.body:
        if getattr(method, "name", "") == "__init__":
            yield from signature(node.name, method.args)
            attributes = re.findall(r"self\.([a-z]\w*) =", ast.unparse(method))
            yield from (f"{node.name} has {attribute}" for attribute in attributes)


def torch():
    """From the source, since PyTorch takes seconds to import."""
    package = Path("userspace/torch/ina_torch")
    for node in ast.parse((package / "torchft.py").read_text()).body:
        if isinstance(node, ast.ClassDef):
            yield from (f"torchft.{fact}" for fact in definition(node))
    for line in ast.parse((package / "__init__.py").read_text()).body:
        if isinstance(line, ast.ImportFrom) and line.module:
            names = {alias.name for alias in line.names}
            for node in ast.parse((package / f"{line.module}.py").read_text()).body:
                if getattr(node, "name", "") in names:
                    yield from definition(node)
        elif isinstance(line, ast.Assign) and line.targets[0].id == "__all__":
            yield from (f"{name} is exported" for name in ast.literal_eval(line.value))


if __name__ == "__main__":
    kinds = {"headers": headers, "netlink": netlink, "torch": torch}
    print(*kinds[sys.argv[1]](*sys.argv[2:]), sep="\n")
