#!/usr/bin/env python3
"""Run the programs of bench/micro on grimsey and on a JDK's own java, and print a Markdown table."""

import argparse
import shlex
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

MICRO = Path(__file__).resolve().parent / "micro"
VECTOR_API = "--add-modules=jdk.incubator.vector"


def build(jdk: Path, folder: Path) -> None:
    subprocess.run([jdk / "bin/javac", "-nowarn", VECTOR_API, "-d", folder, *MICRO.glob("*.java")], check=True)
    for source in MICRO.glob("*.c"):
        subprocess.run(["cc", "-shared", "-fPIC", "-O2", "-o", folder / f"lib{source.stem}.so", source], check=True)


def measure(vm: list[str], folder: Path, program: str) -> dict[str, float]:
    """A program prints a line for each case: its name, a figure and the unit, with tabs between."""
    options = ["--enable-native-access=ALL-UNNAMED", f"-Djava.library.path={folder}", "-cp", str(folder)]
    if "jdk.incubator.vector" in (MICRO / f"{program}.java").read_text():
        options.append(VECTOR_API)
    output = subprocess.run([*vm, *options, program], check=True, stdout=subprocess.PIPE, text=True).stdout
    cases = (line.split("\t") for line in output.splitlines())
    return {f"{name}, {unit}": float(figure) for name, figure, unit in cases}


def main() -> None:
    programs = sorted(source.stem for source in MICRO.glob("*.java") if " main(" in source.read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=programs, help=f"any of {', '.join(programs)}; all by default")
    parser.add_argument("--jdk", type=Path, required=True, help="the home of JDK 25")
    parser.add_argument("--vm", default="target/release/grimsey run --cache off")
    parser.add_argument("--runs", type=int, default=3, help="the table has the medians")
    args = parser.parse_args()
    sides = [[*shlex.split(args.vm), "--java-home", str(args.jdk)], [str(args.jdk / "bin/java")]]
    with tempfile.TemporaryDirectory() as folder:
        build(args.jdk, Path(folder))
        print("| Case | grimsey | HotSpot | Ratio |\n|---|---|---|---|")
        for program in args.programs:
            figures: dict[str, list[list[float]]] = defaultdict(lambda: [[] for _ in sides])
            for _ in range(args.runs):
                for side, vm in enumerate(sides):
                    for case, figure in measure(vm, Path(folder), program).items():
                        figures[case][side].append(figure)
            for case, both in figures.items():
                ours, theirs = map(statistics.median, both)
                print(f"| {case} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
