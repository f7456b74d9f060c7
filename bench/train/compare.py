# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Times a step of DistributedDataParallel with Gloo and with ina, on the lab's links."""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
BUILD = Path(os.environ.get("INA_BUILD", SOURCE / "build")).resolve()
TCP = Path("/proc/sys/net/ipv4")

# Gloo gets a plain network, with no daemon and no XDP program.
LAB_OPTIONS: dict[str, list[str]] = {"gloo": ["--switch", "none", "--fast-path", "off"], "ina": []}
NAMES = {
    ("gloo", "plain"): "Gloo",
    ("gloo", "hook"): "Gloo, fp16 hook",
    ("ina", "plain"): "ina",
    ("ina", "hook"): "ina, fp16 hook",
    ("ina", "precision"): "ina, precision=16",
}


def positive(text: str) -> int:
    if not 1 <= int(text) <= 4096:
        raise argparse.ArgumentTypeError(f"{text} is not from 1 to 4096")
    return int(text)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--ranks", type=positive, default=8, help="hosts, with a rank each")
    parser.add_argument("--rate", default="50mbit", help="of every link")
    parser.add_argument("--layers", type=positive, default=4, help="of the model")
    parser.add_argument("--width", type=positive, default=512, help="of each layer")
    parser.add_argument("--steps", type=positive, default=5, help="timed steps of each case")
    parser.add_argument(
        "--congestion",
        choices=(TCP / "tcp_allowed_congestion_control").read_text().split(),
        default="reno",
        help="TCP's congestion control",
    )
    parser.add_argument("--only", choices=LAB_OPTIONS, help="leave out the other backend")
    parser.add_argument("--json", action="store_true", help="also gives every step")
    return parser.parse_args()


def run(backend: str, setup: argparse.Namespace) -> list[dict[str, Any]]:
    environment = {
        **os.environ,
        "PYTHONPATH": str(SOURCE / "userspace/torch"),
        "INA_LIBRARY": str(BUILD / "lib/libina.so.1"),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    lab = [BUILD / "bin/ina", "lab", "run", "--ranks", setup.ranks, "--rate", setup.rate]
    rank = [HERE / "rank.py", backend, setup.congestion, setup.steps, setup.width, setup.layers]
    command = [*lab, *LAB_OPTIONS[backend], "--", sys.executable, "-B", *rank]
    done = subprocess.run(
        [str(word) for word in command],
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode:
        print(f"compare.py: the run with {backend} failed", file=sys.stderr)
        sys.exit(2 if done.returncode == 2 else 1)
    # Some releases of Gloo print a banner on standard output.
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]


def summarize(results: list[dict[str, Any]]) -> None:
    """Compares each case with Gloo at the same number of bits."""
    gloo = {}
    for each in results:
        each["step_ms"] = statistics.median(each["steps_ms"])
        each["compute_ms"] = statistics.median(each["compute_ms"])
        each["communication_share"] = 1 - each["compute_ms"] / each["step_ms"]
        if each["backend"] == "gloo":
            gloo[each["bits"]] = each["step_ms"]
        each["ratio"] = gloo[each["bits"]] / each["step_ms"] if gloo else None


def print_table(setup: argparse.Namespace, results: list[dict[str, Any]]) -> None:
    first = results[0]
    print(f"A step with {first['parameters']} parameters on {setup.ranks} ranks;", end=" ")
    print(f"PyTorch {first['pytorch']}, TCP {setup.congestion}")
    print(f"Emulated links on one machine: {setup.rate}. Median of {setup.steps}.")
    print(f"{'':18}{'ms':>8}{'fastest':>9}{'slowest':>9}{'communication':>15}", end="")
    print(f"{'MB sent':>9}{'over Gloo':>11}")
    for each in results:
        ratio = f"{each['ratio']:.2f}" if each["ratio"] else "-"
        print(
            f"{NAMES[each['backend'], each['case']]:18}{each['step_ms']:8.1f}"
            f"{min(each['steps_ms']):9.1f}{max(each['steps_ms']):9.1f}"
            f"{each['communication_share']:15.0%}{each['sent_bytes'] / 1e6:9.2f}{ratio:>11}"
        )


def main() -> None:
    setup = parse()
    if os.geteuid():
        sys.exit("compare.py: the lab needs root; run it with sudo")
    if not (BUILD / "bin/ina").exists():
        sys.exit(f"compare.py: there is no {BUILD}/bin/ina; run make")
    if importlib.util.find_spec("torch") is None:
        sys.exit(f"compare.py: {sys.executable} has no PyTorch; see make deps")
    backends = [setup.only] if setup.only else list(LAB_OPTIONS)
    results = [each for backend in backends for each in run(backend, setup)]
    summarize(results)
    if not setup.json:
        print_table(setup, results)
        return
    settings = {key: value for key, value in vars(setup).items() if key not in ("json", "only")}
    print(
        json.dumps({"links": "emulated on one machine", **settings, "results": results}, indent=2)
    )


if __name__ == "__main__":
    main()
