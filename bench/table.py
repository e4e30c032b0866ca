#!/usr/bin/env python3
"""Time grimsey, in both forms, beside HotSpot 17 and JDK 25, and print Markdown tables."""

import argparse
import os
import shlex
import statistics
import sys
from pathlib import Path

import workloads

BENCH = Path(__file__).resolve().parent
SIDES = ["DEX", "Class", "JDK 17", "JDK 25"]
RATIOS = [(0, 2), (1, 2), (0, 3), (1, 3)]  # indices into SIDES

# By folder and workload: for each side, its wall time, CPU time and peak memory.
Results = dict[str, dict[str, list[list[float]]]]


def row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def means(label: str, ratios: list[list[float]]) -> str:
    cells = [f"**{statistics.geometric_mean(column):.2f}**" for column in zip(*ratios, strict=True)]
    return row([f"Geometric mean, {label}", *[""] * len(SIDES), *cells])


def table(results: Results, cost: int, unit: str, digits: int) -> str:
    heads = ["Workload", *(f"{side}, {unit}" for side in SIDES)]
    heads += [f"{SIDES[ours]} / {SIDES[theirs]}" for ours, theirs in RATIOS]
    lines = [row(heads), "|" + "---|" * len(heads)]
    overall = []
    for folder, works in results.items():
        ratios = []
        for name, sides in works.items():
            values = [side[cost] for side in sides]
            ratios.append([values[ours] / values[theirs] for ours, theirs in RATIOS])
            cells = [f"{value:.{digits}f}" for value in values]
            lines.append(row([f"`{name}`", *cells, *(f"{ratio:.2f}" for ratio in ratios[-1])]))
        lines.append(means(folder, ratios))
        overall += ratios
    if len(results) > 1:
        lines.append(means("all", overall))
    return "\n".join(lines)


def report(args: argparse.Namespace) -> int:
    sides = [(args.vm, "dex"), (args.vm, "class"), (args.jdk17, "class"), (args.jdk25, "class")]
    results: Results = {}
    for work in workloads.prepare(workloads.load(args), args, "dex", "class"):
        print(f"timing {work.name}", file=sys.stderr)
        medians = workloads.measure(work, sides, args)
        if not medians:
            return 1
        results.setdefault(work.source.parent.name, {})[work.name] = medians
    runs = "one run" if args.runs == 1 else f"medians of {args.runs} runs"
    print(f"Wall time at the {args.size} size, {runs}:\n\n{table(results, 0, 's', 3)}\n")
    print(f"Peak memory in the same runs:\n\n{table(results, 2, 'MiB', 0)}")
    return 0


def main() -> int:
    grimsey = shlex.join([str(BENCH.parent / "target/release/grimsey"), "run"])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["apps", "kernels"], help="workloads or folders")
    parser.add_argument("--vm", default=grimsey, metavar="CMD")
    parser.add_argument("--jdk17", default="java", metavar="CMD")
    parser.add_argument("--jdk25", required=True, metavar="CMD")
    parser.add_argument("--size", choices=["short", "long"], default="long")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--warmups", type=int, default=0, help="verified runs that are not timed")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for one run")
    parser.add_argument("--cache", type=Path, default=workloads.CACHE)
    parser.set_defaults(suite=BENCH, before=None)
    args = parser.parse_args()
    if args.runs < 1 or args.warmups < 0:
        parser.error("--runs must be at least 1 and --warmups at least 0")
    os.environ["GRIMSEY_CACHE"] = "off"  # every side starts cold
    try:
        return report(args)
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    sys.exit(main())
