"""The shape of a repair's result."""

from typing import Literal

from typing_extensions import TypedDict

from .results import SuiteResult, Verdict, Xyxy

Action = Literal["remove", "add", "recolour", "move"]
Ending = Literal["kept", "not_mended", "broke_a_check", "over_budget", "error"]


class CostTerms(TypedDict):
    """They add up to J."""

    area: float
    damage: float
    mismatch: float


class Attempt(TypedDict):
    fault: str
    """The id of the claim whose check failed."""
    entity: str
    action: Action
    region: Xyxy
    ending: Ending
    worse: bool
    """More checks failed than before, or the count moved away from the claim."""
    J: float | None
    """The edit's cost. None if the inpainter gave no picture."""
    terms: CostTerms | None
    verdict: Verdict
    """The whole suite's, on the edited picture."""
    audit_receipt_id: str | None
    message: str
    latency_ms: float


class RepairResult(TypedDict):
    format_version: Literal[1]
    outcome: Literal["unchanged", "repaired", "not_repaired", "error"]
    verdict: Verdict
    """PASS exactly when there is a picture to use. If it was not repaired, that of the original."""
    message: str
    out: str | None
    """The file that was written."""
    inpainter: str
    attempts: list[Attempt]
    skipped: list[Attempt]
    """Attempts that had failed in an earlier call, and were not made again."""
    cost: float
    """The sum of J over the edits in the repaired picture."""
    budget: float
    changed_share: float
    """Of the repaired picture's pixels."""
    before: SuiteResult
    after: SuiteResult | None
    """The repaired picture's result."""
