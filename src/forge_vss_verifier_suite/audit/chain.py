"""Whether a run of receipts is still as it was written."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .receipt import Link, canonical, id_of

MAX_PROBLEMS = 20


@dataclass(frozen=True)
class ChainReport:
    receipts: int
    head: str | None
    """The newest id. Kept elsewhere, it vouches for every receipt up to it."""
    problems: list[str]
    """The first `MAX_PROBLEMS`."""

    @property
    def valid(self) -> bool:
        return not self.problems


def verify_chain(links: Iterable[Link], *, issued: int = 0, expect: str | None = None) -> ChainReport:
    """Check oldest-first `links`, of which there were at least `issued` and among which `expect` must be."""
    problems: list[str] = []
    count, last, head = 0, 0, None
    for link in links:
        count += 1
        place = _recorded_place(link)
        if place is None:
            problems.append(f"Receipt {link.sequence} was altered: it does not match its id.")
        if link.sequence > last + 1:
            problems.append(_missing(last + 1, link.sequence - 1))
        elif place is not None and place != (last + 1, head):
            problems.append(
                f"Receipt {link.sequence} does not follow the one before it: either was replaced."
            )
        last, head = link.sequence, link.id
        expect = None if link.id == expect else expect
        del problems[MAX_PROBLEMS:]
    if issued > last:
        problems.append(_missing(last + 1, issued))
    if expect is not None:
        problems.append(f"The chain does not hold {expect}: it was cut short or written anew.")
    return ChainReport(count, head, problems)


def exported_links(lines: Iterable[str]) -> Iterator[Link]:
    """Read what `vss receipts export` wrote. A line that is no receipt becomes a link that fails."""
    sequence = 0
    for line in filter(str.strip, lines):
        try:
            fields = dict(json.loads(line))
            link = Link(int(fields["sequence"]), str(fields.pop("id")), canonical(fields))
        except (ValueError, TypeError, KeyError):
            link = Link(sequence + 1, "", line)
        sequence = link.sequence
        yield link


def _recorded_place(link: Link) -> tuple[int, str | None] | None:
    if not isinstance(link.body, str) or id_of(link.body) != link.id:
        return None
    receipt = link.receipt()
    return receipt["sequence"], receipt["previous"]


def _missing(first: int, last: int) -> str:
    return f"Receipt {first} is missing." if first == last else f"Receipts {first} to {last} are missing."
