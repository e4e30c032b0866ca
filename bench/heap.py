#!/usr/bin/env python3
"""Run the programs of bench/heap on grimsey and on HotSpot's G1 and parallel collectors, and print a Markdown table."""

import argparse
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BENCH = Path(__file__).resolve().parent
CASES = {
    "map-1g": "-Xmx3g LargeMap 5000000 10000000",
    "map-5g": "-Xmx12g LargeMap 25000000 35000000",
    "workers": "Workers 8 150000",
}


class Run(NamedTuple):
    checksum: str
    seconds: float
    wait_ms: float
    mib: float


def measure(command: list[str]) -> Run:
    """A program prints its checksum, and then a line that ends with its longest wait."""
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        lines = process.stdout.read().splitlines()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{shlex.join(command)} has failed")
    return Run(lines[0], time.monotonic() - started, float(lines[1].split()[-1]), usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=f"any of {', '.join(CASES)}; all by default")
    parser.add_argument("--jdk", type=Path, required=True, help="the home of a JDK")
    parser.add_argument("--vm", default="target/release/grimsey run --cache off")
    parser.add_argument("--peers", nargs="*", default=["G1", "Parallel"], help="HotSpot's collectors")
    parser.add_argument("--runs", type=int, default=3, help="the table has the medians")
    args = parser.parse_args()
    sides = {"grimsey": [*shlex.split(args.vm), "--java-home", str(args.jdk)]}
    sides |= {peer: [str(args.jdk / "bin/java"), f"-XX:+Use{peer}GC"] for peer in args.peers}
    with tempfile.TemporaryDirectory() as folder:
        sources = [*BENCH.glob("heap/*.java"), *BENCH.glob("common/*.java")]
        subprocess.run([args.jdk / "bin/javac", "-d", folder, *sources], check=True)
        print("| Case | Collector | Time, s | Longest wait, ms | Peak memory, MiB |\n|---|---|---|---|---|")
        for case in args.cases:
            words = ["-cp", folder, *CASES[case].split()]
            rounds = [[measure([*vm, *words]) for vm in sides.values()] for _ in range(args.runs)]
            if len({run.checksum for runs in rounds for run in runs}) != 1:
                raise SystemExit(f"{case}: the checksums differ")
            for side, runs in zip(sides, zip(*rounds, strict=True), strict=True):
                seconds, wait_ms, mib = (statistics.median(run[column] for run in runs) for column in (1, 2, 3))
                print(f"| `{case}` | {side} | {seconds:.1f} | {wait_ms:.0f} | {mib:.0f} |", flush=True)


if __name__ == "__main__":
    main()
