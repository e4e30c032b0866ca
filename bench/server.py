#!/usr/bin/env python3
"""Put embedded Tomcat under load on the loopback address, on grimsey and on HotSpot in turn, and print a Markdown table."""

import argparse
import os
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

BENCH = Path(__file__).resolve().parent
JARS = ":".join(f"/usr/share/java/{name}.jar" for name in ("tomcat10-embed-core", "jakarta-annotation-api"))


class Run(NamedTuple):
    requests_per_second: float
    median_ms: float
    tail_ms: float
    longest_ms: float
    mib: float


def measure(vm: list[str], folder: str, connections: int, seconds: float) -> Run:
    """The load starts as soon as the server listens, so its warm-up counts."""
    command = [*vm, "-cp", f"{folder}:{JARS}", "Server", f"{folder}/base"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdin
        assert server.stdout
        port = server.stdout.readline().strip()
        if not port.isdigit():
            raise SystemExit(f"{shlex.join(command)} has not started")
        figures = subprocess.check_output([f"{folder}/load", port, str(connections), str(seconds)], text=True)
        server.stdin.close()
        _, status, usage = os.wait4(server.pid, 0)
    if status != 0:
        raise SystemExit(f"{shlex.join(command)} has failed")
    rate, median, tail, longest = map(float, figures.split())
    return Run(rate, median, tail, longest, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", type=Path, required=True, help="the home of a JDK")
    parser.add_argument("--vm", default="target/release/grimsey run --cache off")
    parser.add_argument("--connections", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--runs", type=int, default=1, help="the table has the medians")
    args = parser.parse_args()
    sides = {"grimsey": [*shlex.split(args.vm), "--java-home", str(args.jdk)], "HotSpot": [str(args.jdk / "bin/java")]}
    with tempfile.TemporaryDirectory() as folder:
        sources = [BENCH / "server/Server.java", BENCH / "tools/inputs/Shop.java"]
        subprocess.run([args.jdk / "bin/javac", "-cp", JARS, "-d", folder, *sources], check=True)
        subprocess.run(["cc", "-O2", "-o", f"{folder}/load", BENCH / "server/load.c"], check=True)
        rounds = [
            [measure(vm, folder, args.connections, args.seconds) for vm in sides.values()] for _ in range(args.runs)
        ]
    print("| VM | Requests a second | Median, ms | 99.9th percentile, ms | Longest, ms | Peak memory, MiB |")
    print("|---|---|---|---|---|---|")
    for side, runs in zip(sides, zip(*rounds, strict=True), strict=True):
        run = Run(*map(statistics.median, zip(*runs, strict=True)))
        waits = f"{run.median_ms:.2f} | {run.tail_ms:.1f} | {run.longest_ms:.0f}"
        print(f"| {side} | {run.requests_per_second:,.0f} | {waits} | {run.mib:.0f} |")


if __name__ == "__main__":
    main()
