"""A comparison of two runs, in the terminal and as a page."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TextIO

from rich.console import Console
from rich.table import Column, Table

from ..domain.comparison import Change, Comparison, Slice
from .terminal import COLOURS, plain
from .text import plural, words

MAX_PRINTED_LINES = 30

Sections = Mapping[str, tuple[int, Sequence[tuple[Mapping[str, Any], Mapping[str, Any]]]]]
"""For each kind of change, how many pairs there are, and the cards' values of those that are shown."""


class Line(NamedTuple):
    label: str
    change: Change
    pairs: int | None = None
    is_share: bool = True
    less_is_better: bool = False

    @property
    def cells(self) -> list[str]:
        """A, B, the difference and its interval."""
        change, scale, digits = self.change, *((100, 1) if self.is_share else (1, 3))
        if change["interval"] is None:
            return ["-"] * 4
        means = (
            f"{scale * (mean or 0):.{digits}f}{'%' * self.is_share}" for mean in (change["a"], change["b"])
        )
        ends = (change["difference"] or 0, *change["interval"])
        difference, low, high = (f"{scale * value:+z.{digits}f}" for value in ends)
        return [*means, difference, f"{low} to {high}"]

    @property
    def leaning(self) -> str:
        """PASS where B is clearly better and FAIL where it is clearly worse, for their colours."""
        low, high = self.change["interval"] or (0, 0)
        return "" if low <= 0 <= high else "PASS" if (low > 0) != self.less_is_better else "FAIL"


def headline(comparison: Comparison) -> str:
    line = Line("", comparison)
    if not comparison["pairs"]:
        return "The groups share no pictures to pair."
    found = {"PASS": "B passes more often than A", "FAIL": "B passes less often than A"}
    difference, interval = line.cells[2:]
    return f"{found.get(line.leaning, 'No clear difference')}: {difference} points (95% interval {interval})."


def accounts(comparison: Comparison) -> list[str]:
    """What the figures rest on, and what they leave out."""
    holds, unpaired = comparison["holds"], comparison["unpaired"]
    return [
        f"{plural(comparison['pairs'], 'pair')} of {plural(comparison['prompts'], 'prompt')}. "
        f"Only B passes in {comparison['improved']:,}, and only A in {comparison['worsened']:,}.",
        f"HOLD, which is no pass: {holds['a']:,} in A and {holds['b']:,} in B.",
        f"Left out: {unpaired['a']:,} unpaired in A, {unpaired['b']:,} in B, "
        f"and {plural(comparison['errors'], 'pair')} with an ERROR.",
    ]


def tables(comparison: Comparison) -> dict[str, list[Line]]:
    def sliced(title: str, slices: Mapping[str, Slice]) -> dict[str, list[Line]]:
        return {
            f"Pass rate by {title}": [Line(name, some, some["pairs"]) for name, some in slices.items()],
            f"Score by {title}": [
                Line(name, some["score"], some["pairs"], is_share=False) for name, some in slices.items()
            ],
        }

    decided = comparison["without_holds"]
    every = {
        "Overall": [
            Line("pass rate", comparison, comparison["pairs"]),
            Line("without HOLDs", decided, decided["pairs"]),
            Line("score", comparison["score"], comparison["pairs"], is_share=False),
        ],
        **sliced("tag", comparison["tags"]),
        # With two groups, the one slice would repeat the overall figures.
        **(sliced(comparison["column"] or "", comparison["by"]) if len(comparison["groups"]) != 2 else {}),
        "Pictures with a fault": [
            Line(words(kind), change, less_is_better=True) for kind, change in comparison["faults"].items()
        ],
    }
    known = {title: [line for line in lines if line.change["interval"]] for title, lines in every.items()}
    return {title: lines for title, lines in known.items() if lines}


def group_rows(comparison: Comparison) -> list[list[str]]:
    """With their titles first, if there are any."""
    rows = [
        [
            *(name, f"{group['pictures']:,}", f"{group['holds']:,}", f"{group['pass_rate']:.1%}"),
            "{:.1%} to {:.1%}".format(*group["interval"]),
            "-" if group["score"] is None else f"{group['score']:.3f}",
        ]
        for name, group in comparison["groups"].items()
    ]
    return rows and [
        ["Each group, unpaired", "Pictures", "HOLD", "Pass rate", "95% interval", "Score"],
        *rows,
    ]


def print_comparison(comparison: Comparison) -> None:
    console = Console()
    for side, name in comparison["names"].items():
        console.print(plain(side.upper(), "bold"), plain(name), soft_wrap=True)
    console.print(plain(headline(comparison), f"bold {_colour(Line('', comparison))}"), soft_wrap=True)
    if comparison["pairs"]:
        table = _table("", "Pairs", "A", "B", "B - A", "95% interval")
        for title, lines in tables(comparison).items():
            table.add_row(plain(title, "bold"))
            for line in lines[:MAX_PRINTED_LINES]:
                pairs = "" if line.pairs is None else f"{line.pairs:,}"
                table.add_row(plain(f"  {line.label}"), pairs, *line.cells, style=_colour(line))
            if more := len(lines[MAX_PRINTED_LINES:]):
                table.add_row(f"  and {more:,} more, in --json", style="dim")
        console.print(table)
    if rows := group_rows(comparison):
        table = _table(*rows[0])
        for row in rows[1:]:
            table.add_row(*map(plain, row))
        console.print(table)
    for note in accounts(comparison) if comparison["pairs"] else ():
        console.print(plain(note, "dim"), soft_wrap=True)
    for note in comparison["notes"]:
        console.print(plain(note, "yellow"), soft_wrap=True)


def write_comparison(comparison: Comparison, sections: Sections, file: TextIO) -> None:
    from .html import render

    plotted = tables(comparison)
    ends = [abs(end) for lines in plotted.values() for line in lines for end in line.change["interval"] or ()]
    names = comparison["names"]
    chunks = render(
        "comparison.html",
        title=f"{names['b']} against {names['a']}",
        comparison=comparison,
        headline=headline(comparison),
        leaning=Line("", comparison).leaning,
        accounts=accounts(comparison),
        tables=plotted,
        extent=max(math.ceil(10 * max(ends, default=0)), 1) / 10,
        groups=group_rows(comparison),
        sections=sections,
    )
    file.writelines(chunks)


def _colour(line: Line) -> str:
    return COLOURS.get(line.leaning, "")


def _table(first: str, *others: str) -> Table:
    figures = (Column(title, justify="right", no_wrap=True) for title in others)
    return Table(Column(first, overflow="fold"), *figures, box=None, pad_edge=False)
