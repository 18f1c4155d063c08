"""What one call asks for, whichever way it came in. `request.make_request` makes it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Real

from .assertions import Claim, Claims
from .errors import ReportableError
from .results import VERIFIER_NAMES, UnroutedAssertion, VerifierName

DEFAULT_TIMEOUT_S = 30


@dataclass(frozen=True)
class Request:
    claims: Claims = field(default_factory=Claims)
    verifiers: tuple[VerifierName, ...] = VERIFIER_NAMES
    timeout_s: float = DEFAULT_TIMEOUT_S

    prompted: bool = False
    """Whether a prompt was given. The next three are in its words, which no verifier or receipt sees."""
    understood: tuple[str, ...] = ()
    """Its required claims."""
    advisory: tuple[str, ...] = ()
    not_checked: tuple[str, ...] = ()
    """The parts of it that became no claim."""
    prompt_missing: bool = False
    """A prompt was to be checked, and there is none: the picture carries none, or its caption is empty."""

    scene_id: str | None = None
    """The ledger's."""
    unrouted: tuple[UnroutedAssertion, ...] = ()

    error: ReportableError | None = None
    """A bad ledger or unreadable metadata is no wrong argument: the call gives ERROR, with a receipt."""

    def __post_init__(self) -> None:
        if not isinstance(self.claims, Claims):
            raise ValueError(f"claims: expected Claims, not {type(self.claims).__name__}")
        object.__setattr__(self, "verifiers", _in_order(self.verifiers))
        seconds = self.timeout_s
        if isinstance(seconds, bool) or not isinstance(seconds, Real) or math.isnan(seconds) or seconds <= 0:
            raise ValueError(f"timeout_s: {seconds!r} is not a positive number of seconds")

    def routed(self) -> Iterator[tuple[VerifierName, Claim]]:
        """Each claim, after the verifier that checks it."""
        claims = self.claims
        shares: tuple[Sequence[Claim], ...] = (
            (*claims.counts, *claims.relations),
            claims.depth_relations,
            claims.light_relations,
        )
        for name, share in zip(VERIFIER_NAMES, shares, strict=True):
            yield from ((name, claim) for claim in share)


def _in_order(verifiers: Sequence[str]) -> tuple[VerifierName, ...]:
    known = ", ".join(VERIFIER_NAMES)
    if not isinstance(verifiers, list | tuple | set | frozenset) or not verifiers:
        raise ValueError(f"verifiers: expected a list of at least one of {known}")
    for name in verifiers:
        if name not in VERIFIER_NAMES:
            raise ValueError(f"verifiers: {name!r} is not one of {known}")
    return tuple(name for name in VERIFIER_NAMES if name in verifiers)
