"""Print Markdown tables a row at a time, as the figures come in."""

from __future__ import annotations

from collections.abc import Sequence


class Table:
    """It is padded for the terminal. str() gives it as the manual has it."""

    def __init__(self, title: str, headings: Sequence[str], first_width: int = 30) -> None:
        self.widths = [first_width, *(max(len(heading), 8) for heading in headings[1:])]
        self.rows: list[list[str]] = []
        """The first has the headings."""
        print(f"\n{title}\n")
        self.row(headings)
        print("|" + "".join("-" * (width + 2) + "|" for width in self.widths))

    def row(self, cells: Sequence[object]) -> None:
        padded = [str(cell).rjust(width) for cell, width in zip(cells, self.widths)]
        padded[0] = str(cells[0]).ljust(self.widths[0])
        print(f"| {' | '.join(padded)} |", flush=True)
        self.rows.append([str(cell).strip() for cell in cells])

    def __str__(self) -> str:
        return markdown(self.rows)


def markdown(rows: Sequence[Sequence[str]]) -> str:
    headings, *lines = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([headings, "|" + "---|" * len(rows[0]), *lines])


def figure(number: float) -> str:
    """With no more digits than a measurement is good for."""
    return f"{number:.{0 if number >= 100 else 1 if number >= 10 else 2}f}"


def bold_if(is_missed: object, text: str) -> str:
    return f"**{text}**" if is_missed else text


def at_least(number: float, target: float | None) -> list[str]:
    """Two cells: the figure, which is bold if it misses the target, and the target."""
    return [bold_if(target and number < target, figure(number)), str(target or "")]


def at_most(number: float, target: float | None) -> list[str]:
    return [bold_if(target and number > target, figure(number)), str(target or "")]
