#!/usr/bin/env python3
"""Time a Gradle build with JUnit 5, JaCoCo and inline Mockito on a jdk-home and on a JDK, and print a Markdown table."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SCRIPT = Path(__file__).resolve().parent / "gradle" / "build.gradle"
CLASSES = 20

TILL = """package shop;

public final class Till{number} {{
    int price(String item) {{ return item.length() + {surcharge}; }}

    int total(java.util.List<String> items) {{ return items.stream().mapToInt(this::price).sum(); }}
}}
"""

TEST = """package shop;

import static org.junit.jupiter.api.Assertions.*;
import static org.mockito.Mockito.*;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class Till{number}Test {{
    @Test void adds() {{
        Till{number} till = new Till{number}();
        assertEquals(2 * till.price("tea"), till.total(Arrays.asList("tea", "jam")));
    }}

    @Test void asksForEachPrice() {{
        Till{number} till = spy(new Till{number}());
        doReturn(10).when(till).price(anyString());
        assertEquals(20, till.total(Arrays.asList("tea", "jam")));
        verify(till).price("jam");
    }}
}}
"""


class Project:
    """One side's own sources, Gradle home and cache."""

    def __init__(self, folder: Path, gradle: Path, jdk: Path) -> None:
        self.folder, self.gradle, self.edits = folder, gradle, 0
        self.env = os.environ | {
            "JAVA_HOME": str(jdk),
            "GRADLE_USER_HOME": str(folder / "home"),
            "GRIMSEY_CACHE": str(folder / "cache"),
        }
        self.write("build.gradle", SCRIPT.read_text())
        self.write("settings.gradle", "rootProject.name = 'shop'\n")
        self.write("src/test/resources/mockito-extensions/org.mockito.plugins.MockMaker", "mock-maker-inline\n")
        for number in range(CLASSES):
            self.write(f"src/main/java/shop/Till{number}.java", TILL.format(number=number, surcharge=0))
            self.write(f"src/test/java/shop/Till{number}Test.java", TEST.format(number=number))

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run(self, *arguments: str) -> str:
        command = [str(self.gradle), "--offline", "--console=plain", "-q", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=self.env, check=True, stdout=subprocess.PIPE, text=True)
        return done.stdout

    def time_build(self, has_daemon: bool) -> float:
        """Edits a class, and runs the tests. Without a daemon it builds from clean."""
        self.edits += 1
        self.write("src/main/java/shop/Till0.java", TILL.format(number=0, surcharge=self.edits))
        if not has_daemon:
            shutil.rmtree(self.folder / "build", ignore_errors=True)
        start = time.perf_counter()
        output = self.run("--daemon" if has_daemon else "--no-daemon", "test")
        seconds = time.perf_counter() - start
        coverage = (self.folder / "build/jacoco/test.exec").read_bytes()
        if f"passed {2 * CLASSES}\n" not in output or b"shop/Till0" not in coverage:
            raise SystemExit(f"the build on {self.env['JAVA_HOME']} did not run and cover its tests:\n{output}")
        return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gradle", type=Path, required=True, help="Gradle's bin/gradle")
    parser.add_argument("--home", type=Path, required=True, help="a folder that grimsey jdk-home has made")
    parser.add_argument("--jdk", type=Path, required=True, help="the home of JDK 17")
    parser.add_argument("--runs", type=int, default=5, help="the table has the medians")
    parser.add_argument("--warmups", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        homes = {"grimsey": args.home, "hotspot": args.jdk}
        sides = [Project(Path(folder, name), args.gradle.resolve(), jdk.resolve()) for name, jdk in homes.items()]
        print("| Build | grimsey, s | HotSpot, s | Ratio |\n|---|---|---|---|")
        try:
            for name, has_daemon in ("From clean, with no daemon", False), ("Edit and test, with a daemon", True):
                rounds = [[side.time_build(has_daemon) for side in sides] for _ in range(args.warmups + args.runs)]
                ours, theirs = map(statistics.median, zip(*rounds[args.warmups :], strict=True))
                print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |", flush=True)
        finally:
            for side in sides:
                side.run("--stop")


if __name__ == "__main__":
    main()
