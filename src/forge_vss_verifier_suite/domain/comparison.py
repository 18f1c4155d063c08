"""The shape of a comparison of two runs: a plain JSON-ready dict."""

from typing import Generic, Literal, TypeVar

from typing_extensions import TypedDict

T = TypeVar("T")


class Both(TypedDict, Generic[T]):
    a: T
    b: T


class Change(TypedDict):
    """A mean over pairs. Every value is None if there is no pair to take it over."""

    a: float | None
    b: float | None
    difference: float | None
    """B's less A's."""
    interval: list[float] | None
    """95%, paired, and clustered by prompt."""


class Slice(Change):
    """Some of the pairs. The change is that of the pass rate, in which a HOLD is no pass."""

    pairs: int
    prompts: int
    holds: Both[int]
    score: Change


class Group(TypedDict):
    """The pictures that share a column's value, paired or not."""

    pictures: int
    holds: int
    pass_rate: float
    interval: list[float]
    score: float | None


class Comparison(Slice):
    format_version: Literal[1]
    names: Both[str]
    unpaired: Both[int]
    errors: int
    """Pairs that are left out, as one of the two is an ERROR or a model failed on it."""
    improved: int
    worsened: int
    """Pairs of which only A passes."""
    without_holds: Slice
    tags: dict[str, Slice]
    faults: dict[str, Change]
    """The share of pictures with each kind of fault, so less is better."""
    column: str | None
    by: dict[str, Slice]
    """For each value of `column`."""
    groups: dict[str, Group]
    """Only within one file."""
    notes: list[str]
