"""Draw the CPU benchmark's times as bars."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from bench.table import figure

COLOURS = ("#1a7f37", "#8c959f", "#0969da")
BAR, LEFT, WIDTH = 13, 190, 420


def draw(title: str, names: Sequence[str], groups: Mapping[str, Sequence[float]]) -> str:
    """An SVG file. Each group has its own scale, which its longest bar sets."""
    parts = [f'<text x="10" y="20" font-weight="bold">{title}</text>']
    y = 36
    for label, times in groups.items():
        parts.append(f'<text x="10" y="{y + 2 * BAR - 3}">{label}</text>')
        for name, colour, time in zip(names, COLOURS, times):
            end = LEFT + round(WIDTH * time / max(times))
            parts.append(f'<path d="M{LEFT} {y}H{end}v{BAR - 2}H{LEFT}" fill="{colour}"/>')
            parts.append(f'<text x="{end + 5}" y="{y + BAR - 3}">{figure(time)} {name}</text>')
            y += BAR
        y += 8
    size = f'width="{LEFT + WIDTH + 130}" height="{y}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
