"""Print Markdown tables a row at a time, as the figures come in."""

from __future__ import annotations

from collections.abc import Sequence


class Table:
    def __init__(self, title: str, headings: Sequence[str], first_width: int = 30) -> None:
        self.widths = [first_width, *(max(len(heading), 8) for heading in headings[1:])]
        print(f"\n{title}\n")
        self.row(headings)
        self.row(["-" * width for width in self.widths])

    def row(self, cells: Sequence[object]) -> None:
        padded = [str(cell).rjust(width) for cell, width in zip(cells, self.widths)]
        padded[0] = str(cells[0]).ljust(self.widths[0])
        print(f"| {' | '.join(padded)} |", flush=True)
