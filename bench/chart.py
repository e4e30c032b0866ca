#!/usr/bin/env python3
"""Draw the table that `workloads.py bench` or `tools.py bench` prints, from standard input, as an SVG bar chart."""

import sys

LEFT, WIDTH, TOP, ROW, BAR = 90, 460, 34, 34, 12
COLOURS = ["#1f77b4", "#aaaaaa"]


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{content}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR}" fill="{colour}"/>'


def chart(times: dict[str, list[float]], sides: list[str]) -> str:
    scale = WIDTH / max(max(pair) for pair in times.values())
    size = f'width="{LEFT + WIDTH + 70}" height="{TOP + ROW * len(times)}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for place, (side, colour) in enumerate(zip(sides, COLOURS, strict=True)):
        x = LEFT + 150 * place
        parts += [bar(x, 8, BAR, colour), text(x + BAR + 6, 18, side)]
    for row, (name, pair) in enumerate(times.items()):
        parts.append(text(LEFT - 8, TOP + ROW * row + BAR + 4, name, "end"))
        for place, (seconds, colour) in enumerate(zip(pair, COLOURS, strict=True)):
            y, width = TOP + ROW * row + (BAR + 1) * place, seconds * scale
            label = text(LEFT + width + 6, y + BAR - 2, f"{seconds * 1000:.0f} ms")
            parts += [bar(LEFT, y, width, colour), label]
    return "\n".join([*parts, "</svg>"])


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("usage: workloads.py bench ... | chart.py VM_LABEL PEER_LABEL >chart.svg")
    rows = [line.split() for line in sys.stdin]
    rows = [row for row in rows if len(row) >= 10 and row[1].replace(".", "").isdigit()]
    if not rows:
        sys.exit("chart.py: standard input has no row of timings")
    print(chart({row[0]: [float(row[1]), float(row[4])] for row in rows}, sys.argv[1:]))


if __name__ == "__main__":
    main()
